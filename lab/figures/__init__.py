"""Drawing. Plotly draws what stands still; the live view shares its colours and shading."""
