"""Evidence as files: certificates and traces are written here, and read again for `riata verify`."""
