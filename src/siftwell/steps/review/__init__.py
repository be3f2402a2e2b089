"""Steps that send rows to people, and take their work back."""
