"""PyMC models as native callbacks for nutpie."""
