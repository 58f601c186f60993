"""Property laws and equations, as arithmetic that serves NumPy and TensorFlow alike."""
