"""Steps that tell who is who."""
