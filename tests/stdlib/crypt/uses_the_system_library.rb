p "secret".crypt("ab"), "secret".crypt("$5$salt$"), "secret".crypt("ab").encoding
p ("secret".crypt("a") rescue $!), ("se\0cret".crypt("ab") rescue $!), ("secret".crypt("$9$") rescue $!)
