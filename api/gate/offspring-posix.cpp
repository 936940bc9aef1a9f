// Restores the gate's variables in a child that is started with an environment of its own.
