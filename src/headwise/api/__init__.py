"""`headwise.Room` and `headwise.Faces`: arrays in, and rows like those of the files out."""
