"""`--engine explicit` on a finite transition system: its states are listed one by one, with no BDD."""
