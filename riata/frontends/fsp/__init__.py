"""FSP, the process language of Magee and Kramer's *Concurrency: State Models and Java Programs*."""
