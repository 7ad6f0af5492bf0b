"""What a run learnt: the part of a result that assigns new rows."""
