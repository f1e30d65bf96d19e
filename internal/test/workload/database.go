package workload

// Database is the small workload as a Go struct. Secret is the type of its two
// secret fields, which differs from codec to codec.
type Database[Secret any] struct {
	Identifier          string            `pulumi:"identifier"`
	Engine              string            `pulumi:"engine"`
	EngineVersion       string            `pulumi:"engineVersion"`
	InstanceClass       string            `pulumi:"instanceClass"`
	AllocatedStorage    int               `pulumi:"allocatedStorage"`
	MaxAllocatedStorage int               `pulumi:"maxAllocatedStorage"`
	Port                int               `pulumi:"port"`
	MultiAZ             bool              `pulumi:"multiAz"`
	StorageEncrypted    bool              `pulumi:"storageEncrypted"`
	PubliclyAccessible  bool              `pulumi:"publiclyAccessible"`
	Username            string            `pulumi:"username"`
	Password            Secret            `pulumi:"password"`
	AuthToken           Secret            `pulumi:"authToken"`
	KMSKeyID            string            `pulumi:"kmsKeyId"`
	SubnetGroupName     string            `pulumi:"dbSubnetGroupName"`
	SecurityGroupIDs    []string          `pulumi:"vpcSecurityGroupIds"`
	LogExports          []string          `pulumi:"logExports"`
	Backup              Backup            `pulumi:"backup"`
	Parameters          []Parameter       `pulumi:"parameters"`
	Tags                map[string]string `pulumi:"tags"`
}

// Backup is a part of [Database].
type Backup struct {
	RetentionDays int    `pulumi:"retentionDays"`
	Window        string `pulumi:"window"`
	CopyTags      bool   `pulumi:"copyTags"`
}

// Parameter is a part of [Database].
type Parameter struct {
	Name        string `pulumi:"name"`
	Value       string `pulumi:"value"`
	ApplyMethod string `pulumi:"applyMethod"`
}
