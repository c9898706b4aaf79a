// The control logic of a queue with four slots. `level` counts the items; the pointers address them.
// docs/verilog.md takes this design through Yosys.

module pointer (input clk, input advance, output reg [2:0] position);
    initial position = 0;
    always @(posedge clk) if (advance) position <= position + 1;
endmodule

module fifo (input clk, input push, input pop, output full, output empty);
    reg [2:0] level = 0;
    wire [2:0] head, tail;
    wire writing = push && !full;
    wire reading = pop && !empty;

    assign empty = level == 0;
    assign full = level > 4;  // The bug: the queue is full at 4.

    pointer writer (.clk(clk), .advance(writing), .position(head));
    pointer reader (.clk(clk), .advance(reading), .position(tail));

    always @(posedge clk) level <= level + writing - reading;

    wire [2:0] distance = head - tail;
    always @* begin
        level_is_distance: assert (level == distance);
        no_overflow: assert (level <= 4);
    end
endmodule
