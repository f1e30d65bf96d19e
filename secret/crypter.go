package secret

// Encrypter turns a plaintext into the text that a state file stores.
type Encrypter interface {
	// Encrypt returns the ciphertext. Its errors must not quote the plaintext.
	Encrypt(plaintext []byte) (string, error)
}

// Decrypter opens the ciphertexts of a state file.
type Decrypter interface {
	// Decrypt returns the plaintext. Its errors must not quote any of it.
	Decrypt(ciphertext string) ([]byte, error)
}
