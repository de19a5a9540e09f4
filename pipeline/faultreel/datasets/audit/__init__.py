"""Auditing a dataset: is it consistent, and can it be passed without reasoning?"""
