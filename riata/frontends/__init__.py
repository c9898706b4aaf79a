"""One module or folder for each format. Each makes a model, or writes one."""
