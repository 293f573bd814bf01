"""The Source of Activation Confusion model (Schunn and others, 1997): a feeling of knowing from familiarity."""
