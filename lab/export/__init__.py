"""Taking an experiment away: as code, as a report and as a film."""
