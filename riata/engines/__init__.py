"""Decision methods, one in each module or folder. `protocol` has the shape that they share."""
