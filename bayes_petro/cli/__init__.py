"""The command line: parse options, call one workflow, turn errors into messages."""
