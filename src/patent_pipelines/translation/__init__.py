"""English patents into French with T5 (the French paper's section 4.6 and appendix C)."""
