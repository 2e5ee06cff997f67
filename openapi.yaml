openapi: 3.1.0
info:
  title: sella
  description: Cephalometric landmarks, measurements and scoring for lateral skull X-rays, over HTTP and on the command line
  version: 0.1.0
paths:
  /healthz:
    get:
      tags:
      - service
      summary: Check that the process is alive
      operationId: check_health
      responses:
        '200':
          description: Alive
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - {}
  /metrics:
    get:
      tags:
      - service
      summary: Read the Prometheus metrics
      operationId: get_metrics
      responses:
        '200':
          description: Prometheus text
          content:
            text/plain:
              schema:
                type: string
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /openapi.yaml:
    get:
      tags:
      - service
      summary: Read this description
      operationId: get_openapi
      responses:
        '200':
          description: OpenAPI 3.1
          content:
            application/yaml: {}
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - {}
  /readyz:
    get:
      tags:
      - service
      summary: Check that the database answers
      operationId: check_readiness
      responses:
        '200':
          description: Ready
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - {}
  /v1/detections:
    post:
      tags:
      - detections
      summary: Find the landmarks of a film
      description: Send a form, or the image as the whole body with the other fields in the query.
      operationId: create_detection
      parameters:
      - name: wait
        in: query
        description: Seconds to wait for the job to end.
        required: false
        schema:
          type: number
          format: double
          maximum: 60
          minimum: 0
      - name: spacing_mm
        in: query
        description: The form's field, for a bare image.
        required: false
        schema:
          type: string
      - name: model
        in: query
        description: The form's field, for a bare image.
        required: false
        schema:
          type: string
      - name: reference
        in: query
        description: The form's field, for a bare image.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/octet-stream:
            schema:
              $ref: '#/components/schemas/FileBytes'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/DetectionForm'
        required: true
      responses:
        '200':
          description: The job succeeded within `wait`
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '202':
          description: The job is stored, and will run even after a crash
          headers:
            Location:
              schema:
                type: string
              description: Where to read the job
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/jobs:
    get:
      tags:
      - jobs
      summary: List jobs
      description: Newest first, without their results.
      operationId: list_jobs
      parameters:
      - name: kind
        in: query
        description: Only jobs of this kind, such as `detection`.
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: status
        in: query
        required: false
        schema:
          oneOf:
          - type: string
            enum:
            - queued
            - running
            - succeeded
            - failed
            - canceled
          - type: 'null'
      - name: reference
        in: query
        description: Only jobs with exactly this reference.
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: limit
        in: query
        description: The most jobs on the page.
        required: false
        schema:
          type:
          - integer
          - 'null'
          format: int32
          default: 50
          maximum: 500
          minimum: 1
      - name: cursor
        in: query
        description: The `next_cursor` of the page before.
        required: false
        schema:
          type:
          - string
          - 'null'
      responses:
        '200':
          description: One page
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/JobPage'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/jobs/{id}:
    get:
      tags:
      - jobs
      summary: Read a job
      description: With `wait`, a job that has failed answers with its error and that error's status.
      operationId: get_job
      parameters:
      - name: id
        in: path
        description: The job's id
        required: true
        schema:
          type: string
      - name: wait
        in: query
        description: Seconds to wait for the job to end.
        required: false
        schema:
          type: number
          format: double
          maximum: 60
          minimum: 0
      responses:
        '200':
          description: The job
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '202':
          description: The job did not end within `wait`
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    delete:
      tags:
      - jobs
      summary: Erase a job
      description: Its files and results are gone before the answer comes.
      operationId: delete_job
      parameters:
      - name: id
        in: path
        description: The job's id
        required: true
        schema:
          type: string
      responses:
        '204':
          description: Erased
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/jobs/{id}/cancel:
    post:
      tags:
      - jobs
      summary: Cancel a job
      description: A job that has succeeded or failed answers 409.
      operationId: cancel_job
      parameters:
      - name: id
        in: path
        description: The job's id
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The canceled job
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
components:
  schemas:
    Code:
      type: string
      description: 'Stable: users'' programs match on the name.'
      enum:
      - BadRequest
      - MissingField
      - InvalidField
      - Unauthorized
      - Forbidden
      - ForeignRequest
      - NotFound
      - MethodNotAllowed
      - Timeout
      - Conflict
      - Canceled
      - StaleRevision
      - TooLarge
      - EmptyFile
      - NotAnImage
      - UnsupportedImage
      - CorruptImage
      - ImageTooSmall
      - NotLateralSkull
      - InvalidSpacing
      - SpacingRequired
      - UnknownModel
      - InvalidModel
      - InvalidLandmarks
      - InvalidTrainingSet
      - NoMatch
      - NotComparable
      - PhaseClosed
      - QuotaExceeded
      - InvalidSettings
      - FileAccess
      - JobCrashed
      - Internal
      - QueueFull
      - Unavailable
    Detection:
      type: object
      required:
      - image
      - landmarks
      - warnings
      properties:
        model:
          oneOf:
          - $ref: '#/components/schemas/ModelInfo'
            description: Null for a tracing that the caller brought.
          - type: 'null'
        image:
          $ref: '#/components/schemas/ImageInfo'
        pose:
          oneOf:
          - $ref: '#/components/schemas/Pose'
            description: How the head lies in the image; null for a tracing that the caller brought.
          - type: 'null'
        landmarks:
          type: array
          items:
            $ref: '#/components/schemas/FoundLandmark'
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
    DetectionForm:
      type: object
      required:
      - image
      properties:
        image:
          allOf:
          - type: string
            format: binary
            description: A file, in the OpenAPI document.
          - type: object
            description: A lateral skull X-ray. Its type is recognised by its content.
        spacing_mm:
          type:
          - string
          - 'null'
          description: 'Millimetres per pixel: `0.1`, or `0.1x0.12` for x and y.'
          example: ''
        model:
          type:
          - string
          - 'null'
          description: The name of a model in the server's `models` folder.
          example: ''
        reference:
          type:
          - string
          - 'null'
          description: Your own label for the job.
          example: ''
    Ellipse:
      type: object
      description: The ellipse about a landmark that holds the true point 95 times in 100.
      required:
      - semi_major_px
      - semi_minor_px
      - angle_deg
      properties:
        semi_major_px:
          type: number
          format: double
        semi_minor_px:
          type: number
          format: double
        angle_deg:
          type: number
          format: double
          description: Of the major axis, clockwise from the x axis.
    FileBytes:
      type: string
      format: binary
      description: A file, in the OpenAPI document.
    FoundLandmark:
      type: object
      required:
      - number
      - symbol
      - name
      - x
      - y
      - review
      - outside
      properties:
        number:
          type: integer
          minimum: 0
        symbol:
          type: string
        name:
          type: string
        x:
          type: number
          format: double
        y:
          type: number
          format: double
        radius95_px:
          type:
          - number
          - 'null'
          format: double
          description: The true point lies within this distance 95 times in 100. Null for a point that a person placed.
        ellipse95:
          oneOf:
          - $ref: '#/components/schemas/Ellipse'
          - type: 'null'
        review:
          type: boolean
          description: 'The point is doubtful: look at it first.'
        outside:
          type: boolean
          description: The point lies outside the image, so it is inferred and not seen.
    Health:
      type: object
      required:
      - status
      - version
      properties:
        status:
          type: string
        version:
          type: string
    ImageInfo:
      type: object
      required:
      - width
      - height
      properties:
        width:
          type: integer
          minimum: 0
        height:
          type: integer
          minimum: 0
        spacing_mm:
          oneOf:
          - $ref: '#/components/schemas/Spacing'
            description: Null when unknown.
          - type: 'null'
        spacing_source:
          oneOf:
          - $ref: '#/components/schemas/SpacingSource'
          - type: 'null'
    Job:
      type: object
      required:
      - id
      - kind
      - status
      - created_at
      properties:
        id:
          type: string
        kind:
          type: string
          example: detection
        status:
          $ref: '#/components/schemas/JobStatus'
        reference:
          type:
          - string
          - 'null'
          description: The caller's own label.
        file:
          type:
          - string
          - 'null'
          description: The name of the uploaded file.
        created_at:
          type: string
          format: date-time
        started_at:
          type:
          - string
          - 'null'
          format: date-time
        finished_at:
          type:
          - string
          - 'null'
          format: date-time
        result:
          oneOf:
          - $ref: '#/components/schemas/JobResult'
            description: Null until the job has succeeded, and in lists.
          - type: 'null'
        error:
          oneOf:
          - $ref: '#/components/schemas/Problem'
            description: Why the job failed or was canceled.
          - type: 'null'
    JobPage:
      type: object
      required:
      - jobs
      properties:
        jobs:
          type: array
          items:
            $ref: '#/components/schemas/Job'
        next_cursor:
          type:
          - string
          - 'null'
          description: Null on the last page.
    JobResult:
      oneOf:
      - $ref: '#/components/schemas/Detection'
      description: What a job of each kind gives.
    JobStatus:
      type: string
      enum:
      - queued
      - running
      - succeeded
      - failed
      - canceled
    ModelInfo:
      type: object
      required:
      - name
      - version
      properties:
        name:
          type: string
        version:
          type: string
    Pose:
      type: object
      description: 'What was done to an upright, right-facing film to give this image: mirrored first, then turned.'
      required:
      - mirrored
      - quarter_turns
      - tilt_deg
      - negative
      properties:
        mirrored:
          type: boolean
        quarter_turns:
          type: integer
          format: int32
          description: Clockwise, 0 to 3.
          minimum: 0
        tilt_deg:
          type: number
          format: double
          description: The clockwise turn that remains, against the model's mean head.
        negative:
          type: boolean
          description: Bone is dark.
    Problem:
      type: object
      description: An RFC 9457 problem.
      required:
      - type
      - title
      - status
      - code
      - detail
      properties:
        type:
          type: string
          description: The code, as a URI.
        title:
          type: string
        status:
          type: integer
          format: int32
          minimum: 0
        code:
          $ref: '#/components/schemas/Code'
        detail:
          type: string
          description: The cause and the cure.
        faults:
          type: array
          items:
            type: string
          description: Each fault of an input that has several.
        instance:
          type:
          - string
          - 'null'
          description: The path of the job that failed, if the request became one.
    Spacing:
      type: object
      description: Millimetres per pixel along each axis.
      required:
      - x
      - y
      properties:
        x:
          type: number
          format: double
        y:
          type: number
          format: double
    SpacingSource:
      type: string
      enum:
      - request
      - dicom
      - ruler
      - dicom_detector
    Warning:
      type: object
      required:
      - code
      - detail
      properties:
        code:
          type: string
          description: Stable, like an error's code.
        detail:
          type: string
  securitySchemes:
    key:
      type: http
      scheme: bearer
security:
- key: []
- {}
