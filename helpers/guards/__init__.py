"""One module for each layer. The files in extensions/ only call them."""
