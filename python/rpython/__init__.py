"""The RPython library, as keelback provides it."""
