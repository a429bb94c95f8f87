"""The probe: a model made for asking about features."""
