"""From the files that aligners and people write to timed ARPAbet phones."""
