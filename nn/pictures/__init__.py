"""Opening image files and arrays as plain pictures, within limits on time and memory."""
