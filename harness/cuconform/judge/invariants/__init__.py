"""What must hold in every step of every program, whichever calls it makes. Each invariant is one file here."""
