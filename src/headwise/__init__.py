"""Where people's heads are and which way they face, in real time on a CPU."""
