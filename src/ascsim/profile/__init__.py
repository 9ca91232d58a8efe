"""Predicted times: what a run recorded, the advice that follows, and the stored profile."""
