"""Generates Kordis cell models from CellML. `pipeline.generate` lists the stages."""
