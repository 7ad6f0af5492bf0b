"""What every algorithm shares: parameters, steps, the runner, results and traces."""
