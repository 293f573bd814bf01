"""The plug-in contract: what an experiment declares and returns, and how experiments are found and called."""
