"""Options that choose where the simulator tests run."""


def pytest_addoption(parser):
    parser.addoption("--physics", default="ovphysx", help="the backend of the tests in tests/tasks")
    parser.addoption("--device", default="cpu", help="the device of the tests in tests/tasks")
