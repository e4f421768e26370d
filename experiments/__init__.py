"""The runs behind the manual's tables. Start each from the root: python -m experiments.NAME"""
