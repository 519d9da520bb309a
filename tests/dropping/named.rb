raise unless %w[é].map(&:upcase) == %w[É] && "ab".send("sub", "a", "c") == "cb"

def unused = "text_of_an_unused_method"
