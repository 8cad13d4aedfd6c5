import signal

# A shell's background jobs ignore Ctrl-C and pass that on, which would hang the tests that send it.
signal.signal(signal.SIGINT, signal.default_int_handler)
