def final_plan():
    """The plan, once all that it waits for has been fetched."""
    if session.must_fetch:
        checkpoints.fetch.get(study=session.fetch.subject, key=session.fetch.key)
        session.replan()
    return session.plan


def predictions_of(dataset, method):
    """For your own rules: the files with a method's predictions on a data set."""
    return final_plan().predictions_of(dataset, method)
