"""Synthesise pieces of pages, in which the mask network learns to find the writing.

stationery.py draws what came with the paper, scenes.py adds writing and photographs the result,
and training.py packs the scenes into batches.
"""
