"""From users' files to readings in the bed's own frame."""
