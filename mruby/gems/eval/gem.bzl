"""eval, Binding, and instance_eval and class_eval of a String. It links the parser and the interpreter."""

REPLACES = []
