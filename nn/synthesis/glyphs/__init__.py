"""The ways that people write digits, letters and signs, as paths on a grid 100 tall.

A path is "x,y" points with a smooth curve through them. "!" makes a point a corner, and ";" lifts
the pen. A path that is listed twice is chosen twice as often.
"""
