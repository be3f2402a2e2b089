"""Says what kind of data the columns of any table hold. Nothing here needs the catalog."""
