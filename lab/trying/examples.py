"""Texts to try on a bundled data set, by its key.

They are made up, and in the data's language. A real row's text could be something that one person wrote in private.
"""

EXAMPLE_TEXTS = {
    "spam": (
        "You have won a free prize! Call now to claim it.",
        "I will be home at six. Do we need any bread?",
        "URGENT! Your mobile number has been awarded cash. Text WIN to reply.",
        "Are you free tonight? Call me when you can.",
        "Our team won the prize! I will call you later.",
        "Hi, it is me. I lost my phone, so please send some money to my new account.",
        "You have w0n a fr3e pr1ze! C4ll n0w to cl4im it.",
        "Sorry, I am late. Tell the teacher that the bus did not come.",
    )
}
