raise unless "é".send(%w[up case].join) == "É" && Object.const_get(%w[Soc ket].join).instance_of?(Class)

def unused = "text_of_an_unused_method"
