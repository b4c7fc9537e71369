"""Growing and pruning one small tree, to the reference's last bit."""
