"""What LightXML and the translator share. Importing a module of this package imports torch."""
