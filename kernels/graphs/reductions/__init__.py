"""The search for components on a GPU. The CPU never runs these steps."""
