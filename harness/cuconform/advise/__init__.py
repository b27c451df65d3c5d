"""Help for a hook's author: explanations, a first hook and a first manifest."""
