"""fastText's features, in plain Python."""


def hash_of(word):
    hashed = 2166136261
    for byte in word:
        hashed = (hashed ^ (byte if byte < 128 else byte + 0xFFFFFF00)) * 16777619 % 2**32
    return hashed


def ngrams(word, min_n, max_n):
    wrapped = f"<{word}>"
    runs = (
        wrapped[start : start + n]
        for start in range(len(wrapped))
        for n in range(max(min_n, 1), max_n + 1)
        if start + n <= len(wrapped) and (n > 1 or 0 < start < len(wrapped) - 1)
    )
    return [] if word == "</s>" else [run.encode() for run in runs]


def word_ngram_buckets(words, longest, bucket):
    signed = [(hash_of(word) ^ 2**31) - 2**31 for word in words]
    for start, run in enumerate(signed):
        for following in signed[start + 1 : start + longest]:
            run = (run * 116049371 + following) % 2**64
            yield run % bucket
