raise ArgumentError, "again"
