# One folder for each backend.
