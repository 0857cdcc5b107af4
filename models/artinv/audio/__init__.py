"""From a file of any usual format to 16 kHz mono samples."""
