"""Searches subtrees on the workers of a Dask cluster. It is imported only if one is given."""
