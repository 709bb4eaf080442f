advice: Say who owns it.
