"""The saved model, model.rrl: how it is fitted, stored and used."""
