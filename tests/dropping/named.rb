raise unless %w[é].map(&:upcase) == %w[É] && "ab".send("sub", "a", "c") == "cb"
