openapi: 3.1.0
info:
  title: sella
  description: Cephalometric landmarks, measurements and scoring for lateral skull X-rays, over HTTP and on the command line
  version: 0.1.0
paths:
  /dicom-web/studies:
    post:
      tags:
      - dicom
      summary: Store films by STOW-RS
      description: An instance that is sent again makes no second case, and an image of something else is dropped.
      operationId: store_instances
      requestBody:
        content:
          multipart/related:
            schema:
              $ref: '#/components/schemas/FileBytes'
        required: true
      responses:
        '200':
          description: Every instance was taken
          content:
            application/dicom+json:
              schema: {}
        '202':
          description: Some were refused
          content:
            application/dicom+json:
              schema: {}
        '409':
          description: All were refused
          content:
            application/dicom+json:
              schema: {}
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /dicom-web/studies/{study}:
    post:
      tags:
      - dicom
      summary: Store films of one study by STOW-RS
      operationId: store_study_instances
      parameters:
      - name: study
        in: path
        description: An instance with another study UID is refused
        required: true
        schema:
          type: string
      requestBody:
        content:
          multipart/related:
            schema:
              $ref: '#/components/schemas/FileBytes'
        required: true
      responses:
        '200':
          description: Every instance was taken
          content:
            application/dicom+json:
              schema: {}
        '202':
          description: Some were refused
          content:
            application/dicom+json:
              schema: {}
        '409':
          description: All were refused
          content:
            application/dicom+json:
              schema: {}
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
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
            application/yaml:
              schema:
                type: string
                format: binary
                description: A file, in the OpenAPI document.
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
  /v1/batches:
    post:
      tags:
      - batches
      summary: Find the landmarks of a zip of films
      description: Each film becomes a detection job. A film that fails doesn't stop the others.
      operationId: create_batch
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
      - name: Idempotency-Key
        in: header
        description: Any text of yours, such as a UUID. Sending it again with the same fields and files gives the first job.
        required: false
        schema:
          type: string
          maxLength: 255
      requestBody:
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/BatchForm'
        required: true
      responses:
        '200':
          description: 'The batch: finished, unless it was read without `wait`'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Batch'
        '202':
          description: The batch is stored, and will run even after a crash
          headers:
            Location:
              schema:
                type: string
              description: Where to read the batch
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Batch'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/batches/{id}:
    get:
      tags:
      - batches
      summary: Read a batch's progress
      operationId: get_batch
      parameters:
      - name: id
        in: path
        description: The batch's id.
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
          description: 'The batch: finished, unless it was read without `wait`'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Batch'
        '202':
          description: The batch is stored, and will run even after a crash
          headers:
            Location:
              schema:
                type: string
              description: Where to read the batch
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Batch'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    delete:
      tags:
      - batches
      summary: Erase a batch, with all its jobs
      operationId: delete_batch
      parameters:
      - name: id
        in: path
        description: The batch's id.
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
  /v1/batches/{id}/cancel:
    post:
      tags:
      - batches
      summary: Cancel a batch's unfinished jobs
      operationId: cancel_batch
      parameters:
      - name: id
        in: path
        description: The batch's id.
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The batch
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Batch'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/batches/{id}/landmarks:
    get:
      tags:
      - batches
      summary: Get a batch's landmarks in a file format
      description: Of the films that have succeeded, once all have ended.
      operationId: get_batch_landmarks
      parameters:
      - name: id
        in: path
        description: The batch's id.
        required: true
        schema:
          type: string
      - name: format
        in: query
        description: By default, `csv`.
        required: false
        schema:
          type: string
          description: A format to write. Reading needs none, since it goes by content.
          enum:
          - csv
          - xlsx
          - long
          - plain-json
          - isbi
          - grand-challenge
          - coco
          - labelme
          - slicer
          - fcsv
      responses:
        '200':
          description: The file
          content:
            '*/*':
              schema:
                type: string
                format: binary
                description: A file, in the OpenAPI document.
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/batches/{id}/results.csv:
    get:
      tags:
      - batches
      summary: Get a batch's results as one table
      description: 'A row for each film: its status or error, its measurements and its points.'
      operationId: get_batch_results
      parameters:
      - name: id
        in: path
        description: The batch's id.
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The table
          content:
            text/csv:
              schema:
                type: string
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/batches/{id}/results.xlsx:
    get:
      tags:
      - batches
      summary: Get a batch's results as a workbook
      operationId: get_batch_workbook
      parameters:
      - name: id
        in: path
        description: The batch's id.
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The table
          content:
            application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
              schema:
                $ref: '#/components/schemas/FileBytes'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/cases:
    get:
      tags:
      - detections
      summary: Find films and their patients
      description: Newest first. A case's id is its detection's.
      operationId: list_cases
      parameters:
      - name: q
        in: query
        description: Each word must be part of the patient's name or id, the file's name or the reference. Case and accents don't count.
        required: false
        schema:
          type: string
      - name: patient_id
        in: query
        description: Only the films of the patient with exactly this id.
        required: false
        schema:
          type: string
      - name: approved
        in: query
        description: Only the approved films, or only the others.
        required: false
        schema:
          type: boolean
      - name: updated_since
        in: query
        description: Only cases that were added, changed or approved at or after this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: limit
        in: query
        description: The most cases on the page.
        required: false
        schema:
          type: integer
          format: int32
          default: 50
          maximum: 500
          minimum: 1
      - name: cursor
        in: query
        description: The `next_cursor` of the page before.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: One page
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CasePage'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/challenges:
    get:
      tags:
      - challenges
      summary: List the challenges
      operationId: list_challenges
      responses:
        '200':
          description: Newest first
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ChallengeList'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - {}
    post:
      tags:
      - challenges
      summary: Create a challenge
      description: It needs an admin key, so it can't be done on an open server.
      operationId: create_challenge
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewChallenge'
            example:
              slug: demo
              title: A challenge
        required: true
      responses:
        '201':
          description: The challenge
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Challenge'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/challenges/{slug}:
    get:
      tags:
      - challenges
      summary: Read a challenge and its phases
      operationId: get_challenge
      parameters:
      - name: slug
        in: path
        description: The challenge's slug.
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The challenge
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Challenge'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    patch:
      tags:
      - challenges
      summary: Change a challenge, or pool its phases
      operationId: change_challenge
      parameters:
      - name: slug
        in: path
        description: The challenge's slug.
        required: true
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ChallengeChanges'
            example:
              title: A new title
        required: true
      responses:
        '200':
          description: The challenge
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Challenge'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/challenges/{slug}/leaderboard:
    get:
      tags:
      - challenges
      summary: Read the pooled leaderboard
      description: It covers the images of all the challenge's `pooled_phases`, and is hidden while any of their boards is.
      operationId: get_pooled_leaderboard
      parameters:
      - name: slug
        in: path
        description: The challenge's slug.
        required: true
        schema:
          type: string
      - name: format
        in: query
        description: By default JSON, unless `Accept` starts with another of them, as a browser's does.
        required: false
        schema:
          type: string
          enum:
          - json
          - csv
          - html
      responses:
        '200':
          description: The board
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Leaderboard'
            text/csv:
              schema:
                type: string
            text/html:
              schema:
                type: string
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/challenges/{slug}/phases:
    post:
      tags:
      - challenges
      summary: Add a phase
      description: By default it is open, with a public board, and each team has 5 submissions a day and 100 in all.
      operationId: create_phase
      parameters:
      - name: slug
        in: path
        description: The challenge's slug.
        required: true
        schema:
          type: string
      requestBody:
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PhaseForm'
        required: true
      responses:
        '201':
          description: The phase
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Phase'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/challenges/{slug}/phases/{phase}:
    get:
      tags:
      - challenges
      summary: Read a phase's rules
      description: With a team's key, also its quota and where the images are.
      operationId: get_phase
      parameters:
      - name: slug
        in: path
        description: The challenge's slug.
        required: true
        schema:
          type: string
      - name: phase
        in: path
        description: The phase's slug.
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The phase
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Phase'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    patch:
      tags:
      - challenges
      summary: Change a phase, or correct its truth
      description: |-
        What isn't given stays. A new `truth`, `spacing_mm` or `limits_mm` has every submission scored again, and `wait`
        waits for that. The rules may also be sent as a JSON object.
      operationId: change_phase
      parameters:
      - name: slug
        in: path
        description: The challenge's slug.
        required: true
        schema:
          type: string
      - name: phase
        in: path
        description: The phase's slug.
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
      requestBody:
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PhaseForm'
        required: true
      responses:
        '200':
          description: The phase
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Phase'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/challenges/{slug}/phases/{phase}/leaderboard:
    get:
      tags:
      - challenges
      summary: Read a phase's leaderboard
      description: No key is needed. A hidden board is for the organiser alone.
      operationId: get_leaderboard
      parameters:
      - name: slug
        in: path
        description: The challenge's slug.
        required: true
        schema:
          type: string
      - name: phase
        in: path
        description: The phase's slug.
        required: true
        schema:
          type: string
      - name: format
        in: query
        description: By default JSON, unless `Accept` starts with another of them, as a browser's does.
        required: false
        schema:
          type: string
          enum:
          - json
          - csv
          - html
      responses:
        '200':
          description: The board
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Leaderboard'
            text/csv:
              schema:
                type: string
            text/html:
              schema:
                type: string
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/challenges/{slug}/phases/{phase}/submissions:
    get:
      tags:
      - challenges
      summary: List submissions
      description: 'Newest first: a team''s own, or all for the organiser.'
      operationId: list_submissions
      parameters:
      - name: slug
        in: path
        description: The challenge's slug.
        required: true
        schema:
          type: string
      - name: phase
        in: path
        description: The phase's slug.
        required: true
        schema:
          type: string
      - name: team
        in: query
        description: 'For the organiser: only this team''s, by name or id.'
        required: false
        schema:
          type: string
      - name: cursor
        in: query
        description: The `next_cursor` of the page before.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: One page
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SubmissionPage'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    post:
      tags:
      - challenges
      summary: Submit a file, or check it for free
      description: A file that is refused uses up no quota.
      operationId: create_submission
      parameters:
      - name: slug
        in: path
        description: The challenge's slug.
        required: true
        schema:
          type: string
      - name: phase
        in: path
        description: The phase's slug.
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
      - name: Idempotency-Key
        in: header
        description: Any text of yours, such as a UUID. Sending it again with the same fields and files gives the first job.
        required: false
        schema:
          type: string
          maxLength: 255
      - name: validate
        in: query
        description: Only check the file's form
        required: false
        schema:
          type: boolean
      requestBody:
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/SubmissionForm'
        required: true
      responses:
        '200':
          description: 'Scored within `wait`; with `validate`, `{"valid": true}`'
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TeamSubmission'
        '202':
          description: Stored, and to be read at `Location`
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TeamSubmission'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/challenges/{slug}/phases/{phase}/submissions/{id}:
    get:
      tags:
      - challenges
      summary: Read a submission
      operationId: get_submission
      parameters:
      - name: slug
        in: path
        description: The challenge's slug.
        required: true
        schema:
          type: string
      - name: phase
        in: path
        description: The phase's slug.
        required: true
        schema:
          type: string
      - name: id
        in: path
        description: The submission's id.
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
          description: The submission
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TeamSubmission'
        '202':
          description: It was not scored within `wait`
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TeamSubmission'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/challenges/{slug}/phases/{phase}/submissions/{id}/withdrawal:
    post:
      tags:
      - challenges
      summary: Withdraw a submission
      description: It leaves the board, and still counts against the team's quota.
      operationId: withdraw_submission
      parameters:
      - name: slug
        in: path
        description: The challenge's slug.
        required: true
        schema:
          type: string
      - name: phase
        in: path
        description: The phase's slug.
        required: true
        schema:
          type: string
      - name: id
        in: path
        description: The submission's id.
        required: true
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              oneOf:
              - $ref: '#/components/schemas/Withdrawal'
              - type: 'null'
            example:
              reason: Sent by mistake
      responses:
        '200':
          description: The submission
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TeamSubmission'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    delete:
      tags:
      - challenges
      summary: Undo a withdrawal
      operationId: reinstate_submission
      parameters:
      - name: slug
        in: path
        description: The challenge's slug.
        required: true
        schema:
          type: string
      - name: phase
        in: path
        description: The phase's slug.
        required: true
        schema:
          type: string
      - name: id
        in: path
        description: The submission's id.
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The submission
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TeamSubmission'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/challenges/{slug}/phases/{phase}/template.csv:
    get:
      tags:
      - challenges
      summary: Get an empty submission
      operationId: get_template
      parameters:
      - name: slug
        in: path
        description: The challenge's slug.
        required: true
        schema:
          type: string
      - name: phase
        in: path
        description: The phase's slug.
        required: true
        schema:
          type: string
      responses:
        '200':
          description: A row for each image
          content:
            text/csv:
              schema:
                type: string
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/challenges/{slug}/teams:
    get:
      tags:
      - challenges
      summary: List the teams
      operationId: list_teams
      parameters:
      - name: slug
        in: path
        description: The challenge's slug.
        required: true
        schema:
          type: string
      responses:
        '200':
          description: By name
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TeamList'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    post:
      tags:
      - challenges
      summary: Add a team
      operationId: create_team
      parameters:
      - name: slug
        in: path
        description: The challenge's slug.
        required: true
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewTeam'
            example:
              name: A team
        required: true
      responses:
        '201':
          description: The team and its key
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TeamKey'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/challenges/{slug}/teams/{team}/key:
    post:
      tags:
      - challenges
      summary: Replace a team's key
      description: For the organiser alone, so that someone with a leaked key can't shut its team out. The old key stops at once.
      operationId: replace_team_key
      parameters:
      - name: slug
        in: path
        description: The challenge's slug.
        required: true
        schema:
          type: string
      - name: team
        in: path
        description: The team's name or id.
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The team and its new key
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TeamKey'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/correspondences:
    post:
      tags:
      - correspondences
      summary: Match the points of two images
      operationId: create_correspondence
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
      - name: Idempotency-Key
        in: header
        description: Any text of yours, such as a UUID. Sending it again with the same fields and files gives the first job.
        required: false
        schema:
          type: string
          maxLength: 255
      requestBody:
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/CorrespondenceForm'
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
  /v1/correspondences/{id}/{picture}:
    get:
      tags:
      - correspondences
      summary: Get a picture of a match
      description: |-
        The moving image laid over the reference; their absolute or signed difference, with exposures matched; or the
        reference's edges on the laid image.
      operationId: get_match_picture
      parameters:
      - name: id
        in: path
        description: The job's id
        required: true
        schema:
          type: string
      - name: picture
        in: path
        description: '`registered.png`, `difference.png`, `subtraction.png` or `edges.png`'
        required: true
        schema:
          type: string
      responses:
        '200':
          description: At the reference's size
          content:
            image/png:
              schema:
                $ref: '#/components/schemas/FileBytes'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/detections:
    post:
      tags:
      - detections
      summary: Find the landmarks of a film, and measure it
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
      - name: Idempotency-Key
        in: header
        description: Any text of yours, such as a UUID. Sending it again with the same fields and files gives the first job.
        required: false
        schema:
          type: string
          maxLength: 255
      requestBody:
        content:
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
  /v1/detections/{id}:
    get:
      tags:
      - detections
      summary: Read a detection
      description: The same as its job, and open to a link. `Allow-Edit` says whether the key or link may change it.
      operationId: get_detection
      parameters:
      - name: id
        in: path
        description: The detection job's id
        required: true
        schema:
          type: string
      - name: token
        in: query
        description: A link's token, instead of a key
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The job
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
  /v1/detections/{id}/access:
    get:
      tags:
      - detections
      summary: See whom the key or link names, and what it may do to this film
      operationId: get_access
      parameters:
      - name: id
        in: path
        description: The detection job's id
        required: true
        schema:
          type: string
      - name: token
        in: query
        description: A link's token, instead of a key
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A key has every right
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Access'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/detections/{id}/approval:
    post:
      tags:
      - detections
      summary: Approve the current revision
      description: Its numbers are kept as they are now. Any later change voids the approval.
      operationId: approve_revision
      parameters:
      - name: id
        in: path
        description: The detection job's id
        required: true
        schema:
          type: string
      - name: token
        in: query
        description: A link's token, instead of a key
        required: false
        schema:
          type: string
      - name: If-Match
        in: header
        description: The `ETag` that you last saw, such as `"3"`. If the case was changed or approved since, the answer is 412.
        required: false
        schema:
          type:
          - string
          - 'null'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Signature'
            example:
              revision: 0
              by: ''
        required: true
      responses:
        '200':
          description: The job, measured again
          headers:
            ETag:
              schema:
                type: string
              description: The revision's number, with `-approved` once it is signed, in quotes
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
      - detections
      summary: Withdraw the approval
      description: The same tracing becomes a new revision, which is a draft. The history keeps the approval.
      operationId: withdraw_approval
      parameters:
      - name: id
        in: path
        description: The detection job's id
        required: true
        schema:
          type: string
      - name: token
        in: query
        description: A link's token, instead of a key
        required: false
        schema:
          type: string
      - name: If-Match
        in: header
        description: The `ETag` that you last saw, such as `"3"`. If the case was changed or approved since, the answer is 412.
        required: false
        schema:
          type:
          - string
          - 'null'
      responses:
        '200':
          description: The job, measured again
          headers:
            ETag:
              schema:
                type: string
              description: The revision's number, with `-approved` once it is signed, in quotes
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
  /v1/detections/{id}/image.png:
    get:
      tags:
      - detections
      summary: Get the film as a viewer shows it
      description: The landmarks are in this picture's pixels. It is there for a film that the detector refused, too.
      operationId: get_image
      parameters:
      - name: id
        in: path
        description: The detection job's id
        required: true
        schema:
          type: string
      - name: token
        in: query
        description: A link's token, instead of a key
        required: false
        schema:
          type: string
      responses:
        '200':
          description: 8-bit grey
          content:
            image/png:
              schema:
                type: string
                format: binary
                description: A file, in the OpenAPI document.
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/detections/{id}/landmarks:
    get:
      tags:
      - detections
      summary: Get the landmarks in a file format
      operationId: get_landmarks
      parameters:
      - name: id
        in: path
        description: The detection job's id
        required: true
        schema:
          type: string
      - name: token
        in: query
        description: A link's token, instead of a key
        required: false
        schema:
          type: string
      - name: format
        in: query
        description: By default, `plain-json`.
        required: false
        schema:
          oneOf:
          - type: string
            description: A format to write. Reading needs none, since it goes by content.
            enum:
            - csv
            - xlsx
            - long
            - plain-json
            - isbi
            - grand-challenge
            - coco
            - labelme
            - slicer
            - fcsv
          - type: 'null'
      - name: revision
        in: query
        description: By default, the current one.
        required: false
        schema:
          type:
          - integer
          - 'null'
          format: int32
          minimum: 0
      responses:
        '200':
          description: The file
          content:
            '*/*':
              schema:
                type: string
                format: binary
                description: A file, in the OpenAPI document.
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    patch:
      tags:
      - detections
      summary: Move, add or remove points, or redraw outlines
      description: On a film that the detector refused, this starts a tracing by hand.
      operationId: edit_landmarks
      parameters:
      - name: id
        in: path
        description: The detection job's id
        required: true
        schema:
          type: string
      - name: token
        in: query
        description: A link's token, instead of a key
        required: false
        schema:
          type: string
      - name: If-Match
        in: header
        description: The `ETag` that you last saw, such as `"3"`. If the case was changed or approved since, the answer is 412.
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: preview
        in: query
        description: Measure the change, and store nothing.
        required: false
        schema:
          type: boolean
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PointEdits'
            example:
              landmarks: []
              remove: []
        required: true
      responses:
        '200':
          description: The job, measured again
          headers:
            ETag:
              schema:
                type: string
              description: The revision's number, with `-approved` once it is signed, in quotes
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
  /v1/detections/{id}/links:
    post:
      tags:
      - detections
      summary: Make an expiring link to one film
      description: Its holder needs no key. It also ends when the key that made it is revoked.
      operationId: create_link
      parameters:
      - name: id
        in: path
        description: The detection job's id
        required: true
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/LinkRequest'
            example:
              expires_in_s: 3600
              edit: false
        required: true
      responses:
        '201':
          description: The link, given only once
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/FilmLink'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    delete:
      tags:
      - detections
      summary: End all links to a film
      operationId: delete_links
      parameters:
      - name: id
        in: path
        description: The detection job's id
        required: true
        schema:
          type: string
      responses:
        '204':
          description: Ended
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/detections/{id}/measurements.csv:
    get:
      tags:
      - detections
      summary: Get the measurements as CSV
      operationId: get_measurements
      parameters:
      - name: id
        in: path
        description: The detection job's id
        required: true
        schema:
          type: string
      - name: token
        in: query
        description: A link's token, instead of a key
        required: false
        schema:
          type: string
      - name: revision
        in: query
        description: By default, the current one.
        required: false
        schema:
          type:
          - integer
          - 'null'
          format: int32
          minimum: 0
      responses:
        '200':
          description: A row for each measurement in each analysis
          content:
            text/csv:
              schema:
                type: string
                format: binary
                description: A file, in the OpenAPI document.
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/detections/{id}/measurements.dcm:
    get:
      tags:
      - dicom
      summary: Get the approved measurements as a structured report
      description: It is in the film's study. A draft, or a film that isn't DICOM, answers 409.
      operationId: get_measurements_dicom
      parameters:
      - name: id
        in: path
        description: The detection job's id
        required: true
        schema:
          type: string
      - name: token
        in: query
        description: A link's token, instead of a key
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A DICOM file
          content:
            application/dicom:
              schema:
                type: string
                format: binary
                description: A file, in the OpenAPI document.
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/detections/{id}/note:
    patch:
      tags:
      - detections
      summary: Write the clinician's note
      description: It is printed on the report's first page, and is part of what an approval signs.
      operationId: edit_note
      parameters:
      - name: id
        in: path
        description: The detection job's id
        required: true
        schema:
          type: string
      - name: token
        in: query
        description: A link's token, instead of a key
        required: false
        schema:
          type: string
      - name: If-Match
        in: header
        description: The `ETag` that you last saw, such as `"3"`. If the case was changed or approved since, the answer is 412.
        required: false
        schema:
          type:
          - string
          - 'null'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NoteEdit'
            example: {}
        required: true
      responses:
        '200':
          description: The job, measured again
          headers:
            ETag:
              schema:
                type: string
              description: The revision's number, with `-approved` once it is signed, in quotes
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
  /v1/detections/{id}/overlay.png:
    get:
      tags:
      - detections
      summary: Get the film with its tracing, as PNG
      operationId: get_overlay_png
      parameters:
      - name: id
        in: path
        description: The detection job's id
        required: true
        schema:
          type: string
      - name: token
        in: query
        description: A link's token, instead of a key
        required: false
        schema:
          type: string
      - name: analysis
        in: query
        description: The analysis whose lines are drawn, or `all` or `none`. By default, the first.
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: upright
        in: query
        description: Turn a film that lies on its side or its head. The picture's pixels are then not those of the landmarks.
        required: false
        schema:
          type: boolean
      - name: revision
        in: query
        description: By default, the current one.
        required: false
        schema:
          type:
          - integer
          - 'null'
          format: int32
          minimum: 0
      responses:
        '200':
          description: At the film's size
          content:
            image/png:
              schema:
                type: string
                format: binary
                description: A file, in the OpenAPI document.
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/detections/{id}/overlay.svg:
    get:
      tags:
      - detections
      summary: Get the film with its tracing, as SVG
      operationId: get_overlay_svg
      parameters:
      - name: id
        in: path
        description: The detection job's id
        required: true
        schema:
          type: string
      - name: token
        in: query
        description: A link's token, instead of a key
        required: false
        schema:
          type: string
      - name: analysis
        in: query
        description: The analysis whose lines are drawn, or `all` or `none`. By default, the first.
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: upright
        in: query
        description: Turn a film that lies on its side or its head. The picture's pixels are then not those of the landmarks.
        required: false
        schema:
          type: boolean
      - name: revision
        in: query
        description: By default, the current one.
        required: false
        schema:
          type:
          - integer
          - 'null'
          format: int32
          minimum: 0
      responses:
        '200':
          description: With the film inside it
          content:
            image/svg+xml:
              schema:
                type: string
                format: binary
                description: A file, in the OpenAPI document.
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/detections/{id}/patient:
    patch:
      tags:
      - detections
      summary: Edit the patient's details
      description: A field that is left out stays, and one that is null or empty is cleared.
      operationId: edit_patient
      parameters:
      - name: id
        in: path
        description: The detection job's id
        required: true
        schema:
          type: string
      - name: token
        in: query
        description: A link's token, instead of a key
        required: false
        schema:
          type: string
      - name: If-Match
        in: header
        description: The `ETag` that you last saw, such as `"3"`. If the case was changed or approved since, the answer is 412.
        required: false
        schema:
          type:
          - string
          - 'null'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatientEdit'
            example: {}
        required: true
      responses:
        '200':
          description: The job, measured again
          headers:
            ETag:
              schema:
                type: string
              description: The revision's number, with `-approved` once it is signed, in quotes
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
  /v1/detections/{id}/report.dcm:
    get:
      tags:
      - dicom
      summary: Get the approved report as an encapsulated PDF
      description: It is in the film's study. A draft, or a film that isn't DICOM, answers 409.
      operationId: get_report_dicom
      parameters:
      - name: id
        in: path
        description: The detection job's id
        required: true
        schema:
          type: string
      - name: token
        in: query
        description: A link's token, instead of a key
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A DICOM file
          content:
            application/dicom:
              schema:
                type: string
                format: binary
                description: A file, in the OpenAPI document.
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/detections/{id}/report.pdf:
    get:
      tags:
      - detections
      summary: Get the report
      operationId: get_report
      parameters:
      - name: id
        in: path
        description: The detection job's id
        required: true
        schema:
          type: string
      - name: token
        in: query
        description: A link's token, instead of a key
        required: false
        schema:
          type: string
      - name: analysis
        in: query
        description: The analysis on page one, whose lines are drawn. With `none` no lines are drawn; `all` draws and prints them all.
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: print
        in: query
        description: The analyses to print, with commas between them, or `all`. By default, your practice's, or else the first.
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: true_size
        in: query
        description: Add a page with the tracing at true size.
        required: false
        schema:
          type: boolean
      - name: film
        in: query
        description: With `false`, the tracing stands on white paper.
        required: false
        schema:
          type:
          - boolean
          - 'null'
      - name: revision
        in: query
        description: By default, the current one.
        required: false
        schema:
          type:
          - integer
          - 'null'
          format: int32
          minimum: 0
      responses:
        '200':
          description: Marked DRAFT unless it is approved
          content:
            application/pdf:
              schema:
                type: string
                format: binary
                description: A file, in the OpenAPI document.
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/detections/{id}/revisions:
    get:
      tags:
      - detections
      summary: List a detection's revisions
      operationId: list_revisions
      parameters:
      - name: id
        in: path
        description: The detection job's id
        required: true
        schema:
          type: string
      - name: token
        in: query
        description: A link's token, instead of a key
        required: false
        schema:
          type: string
      responses:
        '200':
          description: Oldest first
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RevisionHistory'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/detections/{id}/revisions/{revision}:
    get:
      tags:
      - detections
      summary: Read one revision
      operationId: get_revision
      parameters:
      - name: id
        in: path
        description: The detection job's id
        required: true
        schema:
          type: string
      - name: token
        in: query
        description: A link's token, instead of a key
        required: false
        schema:
          type: string
      - name: revision
        in: path
        description: 0 is the detector's own answer.
        required: true
        schema:
          type: integer
          format: int32
          minimum: 0
      responses:
        '200':
          description: The result at that revision
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Case'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/detections/{id}/revisions/{revision}/restore:
    post:
      tags:
      - detections
      summary: Restore a revision
      description: Its points and scale become a new revision. The patient's details stay as they are.
      operationId: restore_revision
      parameters:
      - name: id
        in: path
        description: The detection job's id
        required: true
        schema:
          type: string
      - name: token
        in: query
        description: A link's token, instead of a key
        required: false
        schema:
          type: string
      - name: If-Match
        in: header
        description: The `ETag` that you last saw, such as `"3"`. If the case was changed or approved since, the answer is 412.
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: revision
        in: path
        description: 0 is the detector's own answer.
        required: true
        schema:
          type: integer
          format: int32
          minimum: 0
      responses:
        '200':
          description: The job, measured again
          headers:
            ETag:
              schema:
                type: string
              description: The revision's number, with `-approved` once it is signed, in quotes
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
  /v1/detections/{id}/spacing:
    patch:
      tags:
      - detections
      summary: Set the scale
      description: Give `spacing_mm`, or two points and the distance between them.
      operationId: set_spacing
      parameters:
      - name: id
        in: path
        description: The detection job's id
        required: true
        schema:
          type: string
      - name: token
        in: query
        description: A link's token, instead of a key
        required: false
        schema:
          type: string
      - name: If-Match
        in: header
        description: The `ETag` that you last saw, such as `"3"`. If the case was changed or approved since, the answer is 412.
        required: false
        schema:
          type:
          - string
          - 'null'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ScaleEdit'
            example:
              spacing_mm: MILLIMETRES PER PIXEL
        required: true
      responses:
        '200':
          description: The job, measured again
          headers:
            ETag:
              schema:
                type: string
              description: The revision's number, with `-approved` once it is signed, in quotes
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
  /v1/detections/{id}/transfers:
    get:
      tags:
      - dicom
      summary: See whether a film's report has reached the peers that sent the film
      operationId: list_transfers
      parameters:
      - name: id
        in: path
        description: The detection job's id
        required: true
        schema:
          type: string
      - name: token
        in: query
        description: A link's token, instead of a key
        required: false
        schema:
          type: string
      responses:
        '200':
          description: One for each peer
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TransferList'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/events:
    get:
      tags:
      - events
      summary: Read the audit log
      description: 'Oldest first. To follow it, give the last event''s `id` as `after`: none is ever missed.'
      operationId: list_events
      parameters:
      - name: after
        in: query
        description: The `id` of the last event that you have read.
        required: false
        schema:
          type:
          - integer
          - 'null'
          format: int64
      - name: case
        in: query
        description: Only the events of the case with this id, even if it has been erased.
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: limit
        in: query
        description: The most events on the page.
        required: false
        schema:
          type:
          - integer
          - 'null'
          format: int32
          default: 100
          maximum: 1000
          minimum: 1
      responses:
        '200':
          description: One page, which is empty if nothing more has happened
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EventPage'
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
      - name: patient_id
        in: query
        description: Only the films of the patient with exactly this id.
        required: false
        schema:
          type:
          - string
          - 'null'
      - name: batch
        in: query
        description: Only the jobs of the batch with this id.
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
      - name: If-Match
        in: header
        description: The `ETag` that you last saw, such as `"3"`. If the case was changed or approved since, the answer is 412.
        required: false
        schema:
          type:
          - string
          - 'null'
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
  /v1/landmarks:
    get:
      tags:
      - detections
      summary: List the landmarks that can be placed
      operationId: list_landmarks
      responses:
        '200':
          description: The built-in ones in order of number, then the clinic's own
          content:
            application/json:
              schema:
                type: array
                items:
                  $ref: '#/components/schemas/KnownLandmark'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - {}
  /v1/me:
    get:
      tags:
      - detections
      summary: Read whose key this is
      operationId: get_me
      responses:
        '200':
          description: All null on a server that needs no key
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Me'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/models:
    get:
      tags:
      - models
      summary: List models
      description: The server's, and then your adapted ones. An admin sees every clinic's, but can use only its own.
      operationId: list_models
      responses:
        '200':
          description: The models
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelList'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    post:
      tags:
      - models
      summary: Adapt a model to your approved films
      description: 'It needs ten or more. Once the job has succeeded, send the name as `model` with a film: nothing else uses it.'
      operationId: create_model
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
      - name: Idempotency-Key
        in: header
        description: Any text of yours, such as a UUID. Sending it again with the same fields and files gives the first job.
        required: false
        schema:
          type: string
          maxLength: 255
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ModelRequest'
            example:
              name: ours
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
  /v1/models/{name}:
    delete:
      tags:
      - models
      summary: Delete an adapted model
      description: Results that it gave stay as they are. A waiting job that names it will fail.
      operationId: delete_model
      parameters:
      - name: name
        in: path
        description: The model's name
        required: true
        schema:
          type: string
      - name: clinic
        in: query
        description: 'For an admin: whose model it is. Empty for one that was made before the first key.'
        required: false
        schema:
          type:
          - string
          - 'null'
      responses:
        '204':
          description: Deleted
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/populations:
    get:
      tags:
      - practice
      summary: List the populations that have norms
      operationId: list_populations
      responses:
        '200':
          description: The default first
          content:
            application/json:
              schema:
                type: array
                items:
                  $ref: '#/components/schemas/Population'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - {}
  /v1/practice:
    get:
      tags:
      - practice
      summary: Get your practice's name and defaults
      operationId: get_practice
      parameters:
      - name: clinic
        in: query
        description: 'For an admin: the name of the clinic''s key.'
        required: false
        schema:
          type:
          - string
          - 'null'
      responses:
        '200':
          description: Those of your key's name
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Practice'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    patch:
      tags:
      - practice
      summary: Set your practice's name and defaults
      description: A field that is left out stays, and one that is null or empty is cleared.
      operationId: edit_practice
      parameters:
      - name: clinic
        in: query
        description: 'For an admin: the name of the clinic''s key.'
        required: false
        schema:
          type:
          - string
          - 'null'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PracticeEdit'
            example: {}
        required: true
      responses:
        '200':
          description: As they now stand
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Practice'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/practice/logo:
    get:
      tags:
      - practice
      summary: Get your practice's logo
      operationId: get_logo
      parameters:
      - name: clinic
        in: query
        description: 'For an admin: the name of the clinic''s key.'
        required: false
        schema:
          type:
          - string
          - 'null'
      responses:
        '200':
          description: As it is printed
          content:
            image/png:
              schema:
                type: string
                format: binary
                description: A file, in the OpenAPI document.
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    post:
      tags:
      - practice
      summary: Set your practice's logo
      description: Send the picture as the whole body, or as the field `logo` of a form.
      operationId: set_logo
      parameters:
      - name: clinic
        in: path
        description: 'For an admin: the name of the clinic''s key.'
        required: true
        schema:
          type:
          - string
          - 'null'
      requestBody:
        content:
          application/octet-stream:
            schema:
              $ref: '#/components/schemas/FileBytes'
        required: true
      responses:
        '200':
          description: The practice
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Practice'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    delete:
      tags:
      - practice
      summary: Remove your practice's logo
      operationId: delete_logo
      parameters:
      - name: clinic
        in: query
        description: 'For an admin: the name of the clinic''s key.'
        required: false
        schema:
          type:
          - string
          - 'null'
      responses:
        '200':
          description: The practice
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Practice'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/scores:
    post:
      tags:
      - scores
      summary: Score a submission against your own truth
      operationId: create_score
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
      - name: Idempotency-Key
        in: header
        description: Any text of yours, such as a UUID. Sending it again with the same fields and files gives the first job.
        required: false
        schema:
          type: string
          maxLength: 255
      requestBody:
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/ScoreForm'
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
  /v1/scores/{id}/agreement.csv:
    get:
      tags:
      - scores
      summary: Read the agreement in each measurement
      description: The result's `per_measurement`, as a table.
      operationId: get_agreement
      parameters:
      - name: id
        in: path
        description: The job's id
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The table
          content:
            text/csv:
              schema:
                type: string
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/scores/{id}/bland-altman.png:
    get:
      tags:
      - scores
      summary: Draw a measurement's Bland-Altman plot
      operationId: get_bland_altman
      parameters:
      - name: id
        in: path
        description: The job's id
        required: true
        schema:
          type: string
      - name: measurement
        in: query
        description: An id from the result's `per_measurement`.
        required: true
        schema:
          type: string
        example: ANB
      responses:
        '200':
          description: The picture
          content:
            image/png:
              schema:
                $ref: '#/components/schemas/FileBytes'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/scores/{id}/errors.csv:
    get:
      tags:
      - scores
      summary: Read each point's error
      description: A row of `image,landmark,error_mm` for each point that has an error.
      operationId: get_score_errors
      parameters:
      - name: id
        in: path
        description: The job's id
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The table
          content:
            text/csv:
              schema:
                type: string
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/scores/{id}/rings.png:
    get:
      tags:
      - scores
      summary: Draw the found points against the true ones
      description: On a film that was given in `images`, with a ring for each limit.
      operationId: get_rings
      parameters:
      - name: id
        in: path
        description: The job's id
        required: true
        schema:
          type: string
      - name: image
        in: query
        description: One of the result's `pictures`. By default, the one with the largest error.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The picture
          content:
            image/png:
              schema:
                $ref: '#/components/schemas/FileBytes'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/superimpositions:
    post:
      tags:
      - superimpositions
      summary: Measure the change over two to six films of one patient
      description: It takes the current revision of each, and is erased when any of them is.
      operationId: create_superimposition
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
      - name: Idempotency-Key
        in: header
        description: Any text of yours, such as a UUID. Sending it again with the same fields and files gives the first job.
        required: false
        schema:
          type: string
          maxLength: 255
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SuperimpositionRequest'
            example:
              before: ID
              after: ID
              'on': sn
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
  /v1/superimpositions/{id}/approval:
    post:
      tags:
      - superimpositions
      summary: Approve a superimposition's report
      description: A later change to any of its films voids the approval.
      operationId: approve_superimposition
      parameters:
      - name: id
        in: path
        description: The job's id
        required: true
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SuperimpositionSignature'
            example: {}
        required: true
      responses:
        '200':
          description: The job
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
      - superimpositions
      summary: Withdraw a superimposition's approval
      operationId: withdraw_superimposition_approval
      parameters:
      - name: id
        in: path
        description: The job's id
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The job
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
  /v1/superimpositions/{id}/overlay.png:
    get:
      tags:
      - superimpositions
      summary: Get the two-colour overlay, as PNG
      operationId: get_superimposition_png
      parameters:
      - name: id
        in: path
        description: The job's id
        required: true
        schema:
          type: string
      - name: show
        in: query
        description: One film alone is grey, in the same place and under both tracings.
        required: false
        schema:
          type: string
          description: Which of the films a picture shows.
          enum:
          - both
          - before
          - after
      responses:
        '200':
          description: The earlier film is orange, the later blue
          content:
            image/png:
              schema:
                type: string
                format: binary
                description: A file, in the OpenAPI document.
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/superimpositions/{id}/overlay.svg:
    get:
      tags:
      - superimpositions
      summary: Get the two-colour overlay, as SVG
      operationId: get_superimposition_svg
      parameters:
      - name: id
        in: path
        description: The job's id
        required: true
        schema:
          type: string
      - name: show
        in: query
        description: One film alone is grey, in the same place and under both tracings.
        required: false
        schema:
          type: string
          description: Which of the films a picture shows.
          enum:
          - both
          - before
          - after
      responses:
        '200':
          description: With the films inside it
          content:
            image/svg+xml:
              schema:
                type: string
                format: binary
                description: A file, in the OpenAPI document.
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/superimpositions/{id}/report.pdf:
    get:
      tags:
      - superimpositions
      summary: Get the report of a superimposition
      operationId: get_superimposition_report
      parameters:
      - name: id
        in: path
        description: The job's id
        required: true
        schema:
          type: string
      responses:
        '200':
          description: The outlines and a table by date, then the overlay and the full tables
          content:
            application/pdf:
              schema:
                type: string
                format: binary
                description: A file, in the OpenAPI document.
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/superimpositions/{id}/tracings.svg:
    get:
      tags:
      - superimpositions
      summary: Get the outlines of all the films, in the ABO's three superimpositions
      operationId: get_superimposition_tracings
      parameters:
      - name: id
        in: path
        description: The job's id
        required: true
        schema:
          type: string
      responses:
        '200':
          description: On white, with a key
          content:
            image/svg+xml:
              schema:
                type: string
                format: binary
                description: A file, in the OpenAPI document.
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/training-set.zip:
    get:
      tags:
      - detections
      summary: Export corrected tracings for training
      description: Each film that is approved, or has a point that a person placed or confirmed, as a set that `sella train` reads.
      operationId: get_training_set
      parameters:
      - name: approved
        in: query
        description: Leave out the drafts.
        required: false
        schema:
          type: boolean
      responses:
        '200':
          description: Films, landmarks and spacings
          content:
            application/zip:
              schema:
                type: string
                format: binary
                description: A file, in the OpenAPI document.
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/transfers:
    get:
      tags:
      - dicom
      summary: List the approved reports that have not reached their peers
      operationId: list_unsent_transfers
      responses:
        '200':
          description: At most 500, of the newest films first
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TransferList'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/webhooks:
    get:
      tags:
      - webhooks
      summary: List webhooks
      operationId: list_webhooks
      responses:
        '200':
          description: Without their secrets
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/WebhookList'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
    post:
      tags:
      - webhooks
      summary: Add a webhook
      description: It is told of each of one clinic's jobs as it ends, or else of the `events` that it names. Its address must be in the server's `webhook_origins`.
      operationId: create_webhook
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewWebhook'
            example:
              url: YOUR ADDRESS
        required: true
      responses:
        '201':
          description: The webhook, with its secret
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Webhook'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/webhooks/{id}:
    delete:
      tags:
      - webhooks
      summary: Remove a webhook
      description: Messages that are still to be sent go with it.
      operationId: delete_webhook
      parameters:
      - name: id
        in: path
        description: The webhook's id
        required: true
        schema:
          type: string
      responses:
        '204':
          description: Removed
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/webhooks/{id}/deliveries:
    get:
      tags:
      - webhooks
      summary: See how a webhook's messages have fared
      operationId: list_deliveries
      parameters:
      - name: id
        in: path
        description: The webhook's id
        required: true
        schema:
          type: string
      responses:
        '200':
          description: Of the newest 100 jobs or events
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DeliveryList'
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
components:
  schemas:
    Access:
      allOf:
      - $ref: '#/components/schemas/Rights'
      - type: object
        properties:
          user:
            type:
            - string
            - 'null'
            description: The person whose name changes and approvals carry.
    Actor:
      type: object
      description: Who acts. All is null for the server itself, and for the user of an open server.
      required:
      - link
      properties:
        user:
          type:
          - string
          - 'null'
          description: The person, if the key or the link names one.
        key:
          type:
          - string
          - 'null'
          description: The name of the key.
        link:
          type: boolean
          description: It was done through a link that this key made.
    Adaptation:
      type: object
      description: What adapting did. Errors are against the tracings, each tested by habits that were learned without its film.
      required:
      - films
      - films_without_spacing
      - before_mm
      - after_mm
      - gain_mm
      - per_landmark
      - not_adapted
      properties:
        films:
          type: integer
          minimum: 0
        films_without_spacing:
          type: integer
          description: On these, errors are millimetres on a head of mean size.
          minimum: 0
        before_mm:
          type: number
          format: double
        after_mm:
          type: number
          format: double
        gain_mm:
          type: number
          format: double
          description: Near zero or below it, the model already follows these tracings.
        per_landmark:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/AdaptedLandmark'
          propertyNames:
            type: string
        not_adapted:
          type: array
          items:
            type: string
          description: Traced landmarks that the model doesn't find, or that too few films have.
    AdaptationResult:
      allOf:
      - $ref: '#/components/schemas/Adaptation'
      - type: object
        required:
        - model
        - from
        - left_out
        properties:
          model:
            $ref: '#/components/schemas/ModelInfo'
            description: The new model.
          from:
            $ref: '#/components/schemas/ModelInfo'
            description: The one that it started from.
          left_out:
            type: array
            items:
              type: string
            description: Each approved film that couldn't be used, by its id and with the cause.
    Adapted:
      type: object
      required:
      - created_at
      - films
      - gain_mm
      properties:
        clinic:
          type:
          - string
          - 'null'
          description: Null if it was made before the first key.
        created_at:
          type: string
          format: date-time
        films:
          type: integer
          format: int64
        gain_mm:
          type: number
          format: double
          description: By how much it lowered the mean error on those films, cross-validated.
    AdaptedLandmark:
      type: object
      required:
      - films
      - shift_mm
      - before_mm
      - after_mm
      properties:
        films:
          type: integer
          minimum: 0
        shift_mm:
          type: array
          items:
            type: number
            format: double
          description: 'How far the landmark moves: x and y on an upright head that faces as the model''s training films do.'
        before_mm:
          type: number
          format: double
        after_mm:
          type: number
          format: double
    Agreement:
      type: object
      description: Every difference is a value less its reference. A figure that needs two pairs is null with one.
      required:
      - 'n'
      - bias
      - dahlberg
      properties:
        'n':
          type: integer
          description: The number of pairs.
          minimum: 0
        icc:
          type:
          - number
          - 'null'
          format: double
          description: 'ICC(2,1): two-way random effects, absolute agreement, single measures. Null if the values don''t vary.'
        icc_ci95:
          type:
          - array
          - 'null'
          items:
            type: number
            format: double
          description: Its 95% confidence interval.
        bias:
          type: number
          format: double
          description: The mean difference.
        sd:
          type:
          - number
          - 'null'
          format: double
          description: Of the differences, dividing by n - 1.
        limits:
          type:
          - array
          - 'null'
          items:
            type: number
            format: double
          description: 'The 95% limits of agreement: the bias, less and plus 1.96 SDs.'
        dahlberg:
          type: number
          format: double
          description: 'Dahlberg''s error: the root of half the mean squared difference.'
    AnalysisResult:
      type: object
      required:
      - name
      - source
      - population
      - enlargement
      - rows
      - lines
      properties:
        name:
          type: string
        source:
          type: string
          description: Where the analysis comes from. Each row names the source of its norm.
        population:
          type: string
        enlargement:
          type: number
          format: double
          description: The most by which the films behind its norms were enlarged.
        note:
          type:
          - string
          - 'null'
        rows:
          type: array
          items:
            $ref: '#/components/schemas/AnalysisRow'
        further_landmarks:
          type: array
          items:
            type: string
          description: The symbols of the landmarks that would add rows if they were placed.
        lines:
          type: array
          items:
            type: array
            items:
              type: number
              format: double
          description: The lines to draw, each as `[x1, y1, x2, y2]` in the image's pixels.
    AnalysisRow:
      type: object
      required:
      - id
      - name
      - borderline
      properties:
        id:
          type: string
          description: Of an entry in `measurements`, which holds the value.
        name:
          type: string
          description: What this analysis calls it.
        norm:
          type:
          - number
          - 'null'
          format: double
          description: The mean, or the middle of `norm_range`. Null if no norm fits the patient.
        norm_sd:
          type:
          - number
          - 'null'
          format: double
          description: Null if the norm is a range.
        norm_range:
          type:
          - array
          - 'null'
          items:
            type: number
            format: double
          description: The lowest and the highest normal value, if the norm is a range.
        norm_text:
          type:
          - string
          - 'null'
          description: The norm as the page and the report show it.
        norm_source:
          type:
          - string
          - 'null'
        norm_borrowed:
          type: boolean
          description: The norm is of another population than the patient's, or is of adults and the patient is a child.
        goal:
          type:
          - array
          - 'null'
          items:
            type: number
            format: double
          description: What the analysis's author aimed at, from the first number to the second. Nothing is read against it.
        goal_text:
          type:
          - string
          - 'null'
        deviation:
          type:
          - number
          - 'null'
          format: double
          description: The distance from the norm, in the norm's SDs.
        level:
          oneOf:
          - $ref: '#/components/schemas/ReadingLevel'
          - type: 'null'
        reading:
          type:
          - string
          - 'null'
          description: 'Null if there is no value or no norm: `note` says why.'
        borderline:
          type: boolean
          description: The value is within its own SD of another reading, or reads otherwise if a given spacing is life size.
        note:
          type:
          - string
          - 'null'
    Approval:
      type: object
      required:
      - by
      - at
      properties:
        by:
          type: string
        at:
          type: string
          format: date-time
    Batch:
      type: object
      description: '`GET /v1/jobs?batch=ID` lists its jobs.'
      required:
      - id
      - created_at
      - finished
      - films
      - queued
      - running
      - succeeded
      - failed
      - canceled
      properties:
        id:
          type: string
        reference:
          type:
          - string
          - 'null'
        created_at:
          type: string
          format: date-time
        finished:
          type: boolean
          description: No job is queued or running.
        films:
          type: integer
          minimum: 0
        queued:
          type: integer
          minimum: 0
        running:
          type: integer
          minimum: 0
        succeeded:
          type: integer
          minimum: 0
        failed:
          type: integer
          minimum: 0
        canceled:
          type: integer
          minimum: 0
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
          description: 'Only in the answer to the upload: films that its tables leave out, and columns that aren''t read.'
    BatchForm:
      type: object
      required:
      - films
      properties:
        films:
          type: string
          format: binary
          description: A zip of lateral skull X-rays, in any folders.
        spacing_mm:
          type: string
          description: Millimetres per pixel, or a table like `details`.
          example: ''
        details:
          type: string
          format: binary
          description: A table, CSV or xlsx, of `image` and any of `patient_id`, `sex`, `birth_date`, `taken_at`, `age`, `population` and `spacing_mm`.
          example: ''
        model:
          type: string
          description: A name from `GET /v1/models`.
          example: ''
        reference:
          type: string
          description: Your own label, which each job gets.
          example: ''
    BoardVisibility:
      type: string
      enum:
      - public
      - hidden
    Case:
      allOf:
      - $ref: '#/components/schemas/Measured'
      - type: object
        required:
        - patient
        - revision
        properties:
          patient:
            $ref: '#/components/schemas/Patient'
          note:
            type:
            - string
            - 'null'
            description: The clinician's, for the report.
          revision:
            type: integer
            format: int32
            description: 0 is the detector's own answer, and each change adds one.
            minimum: 0
          approval:
            oneOf:
            - $ref: '#/components/schemas/Approval'
              description: Null for a draft.
            - type: 'null'
      description: The result of a detection job.
    CasePage:
      type: object
      required:
      - cases
      properties:
        cases:
          type: array
          items:
            $ref: '#/components/schemas/ListedCase'
        next_cursor:
          type:
          - string
          - 'null'
          description: Null on the last page.
    CaseSummary:
      type: object
      description: A detection in a list.
      required:
      - patient
      properties:
        patient:
          $ref: '#/components/schemas/Patient'
        revision:
          type:
          - integer
          - 'null'
          format: int32
          description: Null until the job has succeeded.
          minimum: 0
        approval:
          oneOf:
          - $ref: '#/components/schemas/Approval'
          - type: 'null'
    Certainty:
      type: string
      enum:
      - clear
      - borderline
      - conflicting
    Challenge:
      allOf:
      - $ref: '#/components/schemas/ChallengeSummary'
      - type: object
        required:
        - pooled_phases
        - phases
        properties:
          pooled_phases:
            type: array
            items:
              type: string
          phases:
            type: array
            items:
              $ref: '#/components/schemas/Phase'
          team:
            type:
            - string
            - 'null'
            description: 'For a team''s key: that team''s name.'
    ChallengeChanges:
      type: object
      properties:
        title:
          type:
          - string
          - 'null'
        description:
          type:
          - string
          - 'null'
        pooled_phases:
          type:
          - array
          - 'null'
          items:
            type: string
          description: The phases of the pooled board, which ranks by the metric of the last.
      additionalProperties: false
    ChallengeList:
      type: object
      required:
      - challenges
      properties:
        challenges:
          type: array
          items:
            $ref: '#/components/schemas/ChallengeSummary'
    ChallengeSummary:
      type: object
      required:
      - slug
      - title
      properties:
        slug:
          type: string
        title:
          type: string
        description:
          type:
          - string
          - 'null'
    ClassScore:
      type: object
      required:
      - id
      - images
      - accuracy
      - balanced_accuracy
      - confusion
      properties:
        id:
          type: string
        images:
          type: integer
          description: The images for which both sets of points give a class.
          minimum: 0
        accuracy:
          type: number
          format: double
          description: The percentage of images in the right class.
        balanced_accuracy:
          type: number
          format: double
          description: The mean of that percentage over the classes that the truth has.
        confusion:
          type: array
          items:
            type: array
            items:
              type: integer
              minimum: 0
          description: 'Counts of images: a row for each true class, a column for each found one, from class 1.'
    Code:
      type: string
      enum:
      - bad_request
      - missing_field
      - invalid_field
      - unauthorized
      - forbidden
      - foreign_request
      - not_found
      - method_not_allowed
      - file_lost
      - timeout
      - conflict
      - canceled
      - stale_revision
      - idempotency_mismatch
      - too_large
      - empty_file
      - not_an_image
      - unsupported_image
      - corrupt_image
      - image_too_small
      - not_lateral_skull
      - several_heads
      - skewed_photo
      - unlike_training_films
      - invalid_spacing
      - spacing_required
      - unknown_model
      - invalid_model
      - invalid_landmarks
      - patient_mismatch
      - invalid_archive
      - invalid_training_set
      - no_match
      - not_comparable
      - job_timeout
      - phase_closed
      - quota_exceeded
      - invalid_settings
      - file_access
      - job_crashed
      - internal
      - queue_full
      - unavailable
    ConfidenceInterval:
      type: object
      required:
      - low
      - high
      properties:
        low:
          type: number
          format: double
        high:
          type: number
          format: double
    Correspondence:
      type: object
      required:
      - method
      - points
      - merit
      properties:
        method:
          $ref: '#/components/schemas/MatchMethod'
        extractor:
          oneOf:
          - $ref: '#/components/schemas/Extractor'
            description: Null if the caller gave the points.
          - type: 'null'
        points:
          type: array
          items:
            $ref: '#/components/schemas/PointMatch'
        transform:
          oneOf:
          - $ref: '#/components/schemas/MatchTransform'
            description: Null if the matches are fewer than three or lie on a line.
          - type: 'null'
        merit:
          $ref: '#/components/schemas/Merit'
    CorrespondenceForm:
      type: object
      required:
      - reference_image
      - moving_image
      properties:
        reference_image:
          type: string
          format: binary
          description: The image that the points are on.
        moving_image:
          type: string
          format: binary
          description: The image to find them in.
        method:
          type: string
          enum:
          - auto
          - tm
          - icp
          - csm
          - som
          example: ''
        points:
          type: string
          format: binary
          description: A table of `x,y` rows on the reference image. By default, points are extracted.
          example: ''
        moving_points:
          type: string
          format: binary
          description: For `icp`, a table of `x,y` candidates on the moving image.
          example: ''
        truth:
          type: string
          format: binary
          description: 'Scores the match: `x1,y1,x2,y2` rows, or the true `x,y` of each of `points`.'
          example: ''
        params:
          type: string
          description: 'A JSON object of parameters, such as `{"template_size": 25}`.'
          example: ''
        seed:
          type: string
          description: Of the random search of `tm`, `csm` and `som`.
          example: ''
        reference:
          type: string
          description: Your own label for the job.
          example: ''
    CountedSubmission:
      type: string
      description: Which of a team's scored submissions is ranked.
      enum:
      - best
      - latest
    Delivery:
      type: object
      required:
      - job
      - delivered
      - attempts
      properties:
        job:
          type: string
        status:
          oneOf:
          - $ref: '#/components/schemas/JobStatus'
            description: The job's, in a message of its end.
          - type: 'null'
        event:
          oneOf:
          - $ref: '#/components/schemas/Event'
            description: In a message of an event.
          - type: 'null'
        delivered:
          type: boolean
        attempts:
          type: integer
          format: int64
        next_attempt_at:
          type:
          - string
          - 'null'
          format: date-time
          description: Null once it is delivered or given up.
        failure:
          type:
          - string
          - 'null'
          description: Why the last attempt failed.
    DeliveryList:
      type: object
      required:
      - deliveries
      properties:
        deliveries:
          type: array
          items:
            $ref: '#/components/schemas/Delivery'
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
        dicom:
          oneOf:
          - $ref: '#/components/schemas/DicomIds'
            description: The film's identifiers. Null unless it is DICOM, and has some.
          - type: 'null'
        ruler_spacing_mm:
          oneOf:
          - $ref: '#/components/schemas/Spacing'
            description: What the film's ruler shows, if it was read and another source overruled it.
          - type: 'null'
        dicom_spacing_mm:
          oneOf:
          - $ref: '#/components/schemas/Spacing'
            description: The life-size spacing in the film's DICOM tags, if another source overruled it.
          - type: 'null'
        detector_spacing_mm:
          oneOf:
          - $ref: '#/components/schemas/Spacing'
            description: The magnified spacing in those tags, if another source overruled it.
          - type: 'null'
        unspecified_spacing_mm:
          oneOf:
          - $ref: '#/components/schemas/Spacing'
            description: A spacing in those tags that may be either, if another source overruled it.
          - type: 'null'
        pose:
          oneOf:
          - $ref: '#/components/schemas/Pose'
            description: How the head lies in the image; null for a tracing that the caller brought.
          - type: 'null'
        head_aspect:
          type:
          - number
          - 'null'
          format: double
          description: The pixel's height over its width that would give the head ordinary proportions. No measurement uses it.
        landmarks:
          type: array
          items:
            $ref: '#/components/schemas/FoundLandmark'
        outlines:
          type: array
          items:
            $ref: '#/components/schemas/Outline'
          description: Empty for a tracing without its film.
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
          type: string
          format: binary
          description: A lateral skull X-ray. Its type is recognised by its content.
        landmarks:
          type: string
          format: binary
          description: A tracing to use instead of detecting, in any landmark format.
          example: ''
        spacing_mm:
          type: string
          description: 'Millimetres per pixel: `0.1`, or `0.1x0.12` for x and y.'
          example: ''
        model:
          type: string
          description: A name from `GET /v1/models`.
          example: ''
        reference:
          type: string
          description: Your own label for the job.
          example: ''
        patient_id:
          type: string
          description: A DICOM film supplies the details that are left out, unless those given are another patient's.
          example: ''
        patient_name:
          type: string
          example: ''
        sex:
          type: string
          description: '`female`, `male` or `other`.'
          example: ''
        birth_date:
          type: string
          description: YYYY-MM-DD.
          example: ''
        taken_at:
          type: string
          description: The film's date.
          example: ''
        population:
          type: string
          description: 'Whose norms hold: an id from `GET /v1/populations`. By default, your practice''s.'
          example: ''
        use_own_details:
          type: boolean
          description: Take no details from a DICOM film, and accept a birth date or sex that contradicts it.
          example: ''
        only_if_new:
          type: boolean
          description: If you already have a film of the same bytes, answer 409 with its job as the problem's `instance`.
          example: ''
    DicomIds:
      type: object
      description: Where a DICOM film belongs in an archive. These lead to the patient, so `Debug` shows none of them either.
      properties:
        study_uid:
          type:
          - string
          - 'null'
        series_uid:
          type:
          - string
          - 'null'
        instance_uid:
          type:
          - string
          - 'null'
        accession_number:
          type:
          - string
          - 'null'
    DrawnOutline:
      type: object
      description: Further fields are passed over, so that a result's outline can be sent back as it came.
      required:
      - name
      - points
      properties:
        name:
          type: string
        points:
          type: array
          items:
            type: array
            items:
              type: number
              format: double
          description: '`[x, y]` pairs, running the same way as the result''s.'
        unseen:
          type:
          - array
          - 'null'
          items:
            type: array
            items:
              type: integer
              minimum: 0
          description: As in a result. Without it, what you have moved counts as seen, and the rest stays as it was.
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
    Event:
      allOf:
      - $ref: '#/components/schemas/Actor'
      - type: object
        required:
        - id
        - at
        - type
        - case
        properties:
          id:
            type: integer
            format: int64
            description: It rises from each event to the next, with gaps.
          at:
            type: string
            format: date-time
          type:
            $ref: '#/components/schemas/EventType'
          case:
            type: string
            description: The id of the case, which is that of its detection.
          clinic:
            type:
            - string
            - 'null'
            description: The name of the keys that own the case.
          peer:
            type:
            - string
            - 'null'
            description: The AE title of the DICOM peer that sent the film, or was sent its report.
          revision:
            type:
            - integer
            - 'null'
            format: int32
            description: The revision that was made, approved or sent.
            minimum: 0
          file:
            type:
            - string
            - 'null'
            description: What was downloaded, such as `report.pdf`.
      description: Something that was done to a case. It holds no details of the patient.
    EventPage:
      type: object
      required:
      - events
      properties:
        events:
          type: array
          items:
            $ref: '#/components/schemas/Event'
    EventType:
      type: string
      enum:
      - case.created
      - case.changed
      - case.approved
      - case.opened
      - case.downloaded
      - case.shared
      - case.unshared
      - case.sent
      - case.deleted
      - case.superimposition_approved
      - case.superimposition_withdrawn
    Extractor:
      type: string
      description: How control points are chosen when the caller gives none.
      enum:
      - bifurcations
      - edges
    FileBytes:
      type: string
      format: binary
      description: A file, in the OpenAPI document.
    FilmLink:
      allOf:
      - $ref: '#/components/schemas/Access'
      - type: object
        required:
        - token
        - expires_at
        - editor
        - image_png
        - overlay_png
        - overlay_svg
        - report_pdf
        properties:
          token:
            type: string
            description: As `?token=`, it opens the routes under this film's path.
          expires_at:
            type: string
            format: date-time
          editor:
            type: string
          image_png:
            type: string
          overlay_png:
            type: string
          overlay_svg:
            type: string
          report_pdf:
            type: string
      description: Each path starts from the server's address.
    Finding:
      type: object
      required:
      - topic
      - finding
      - based_on
      - evidence
      - certainty
      - review
      properties:
        topic:
          type: string
          description: '`sagittal`, `vertical`, `incisors` or `profile`, or one of the clinic''s own.'
        finding:
          type: string
          description: In words.
        based_on:
          type: array
          items:
            type: string
          description: The ids of the measurements behind it.
        evidence:
          type: string
          description: Their names and values, as the page and the report show them.
        certainty:
          $ref: '#/components/schemas/Certainty'
          description: Of its least certain sentence.
        review:
          type: boolean
          description: It rests on a doubtful landmark.
    FitQuality:
      type: object
      required:
      - agreement
      - scale
      - sd_mm
      - sd_deg
      properties:
        agreement:
          type: number
          format: double
          description: The share of the region's patches that lie within 0.5 mm of where the fit puts them.
        scale:
          type: number
          format: double
          description: 'The bone''s size on the later film over that on the earlier: a check on the spacings, which is never applied.'
        sd_mm:
          type: number
          format: double
          description: Of the shift at the middle of the region, and of the turn, from the scatter of the patches.
        sd_deg:
          type: number
          format: double
    FoundLandmark:
      type: object
      required:
      - number
      - symbol
      - name
      - x
      - 'y'
      - origin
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
        'y':
          type: number
          format: double
        origin:
          $ref: '#/components/schemas/LandmarkOrigin'
        radius95_px:
          type:
          - number
          - 'null'
          format: double
          description: |-
            The true point lies within this distance 95 times in 100. Null for a point that a person placed, confirmed or imported,
            and for a method that gives no uncertainty.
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
    Horizontal:
      type: string
      description: The line of the earlier film along which a movement counts as forward.
      enum:
      - frankfort
      - film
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
        pixel_aspect:
          type:
          - number
          - 'null'
          format: double
          description: A pixel's height over its width, where the file says that they differ. A spacing overrules it.
    ImageScore:
      allOf:
      - $ref: '#/components/schemas/ScoreFigures'
      - type: object
        required:
        - image
        - errors_mm
        properties:
          image:
            type: string
          errors_mm:
            type: array
            items:
              type:
              - number
              - 'null'
              format: double
            description: In the order of `per_landmark`; null where a point is unlabelled or missing.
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
        batch:
          type:
          - string
          - 'null'
          description: The id of the batch that it came in.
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
        error:
          oneOf:
          - $ref: '#/components/schemas/Problem'
            description: Why the job failed or was canceled.
          - type: 'null'
      discriminator:
        mapping:
          detection: '#/components/schemas/DetectionJob'
          correspondence: '#/components/schemas/CorrespondenceJob'
          superimposition: '#/components/schemas/SuperimpositionJob'
          adaptation: '#/components/schemas/AdaptationJob'
          score: '#/components/schemas/ScoreJob'
          submission: '#/components/schemas/SubmissionJob'
        propertyName: kind
      dependentSchemas:
        result:
          properties:
            result:
              oneOf:
              - $ref: '#/components/schemas/JobResult'
                description: Null until the job has succeeded, and in lists.
              - type: 'null'
    JobPage:
      type: object
      required:
      - jobs
      properties:
        jobs:
          type: array
          items:
            $ref: '#/components/schemas/ListedJob'
        next_cursor:
          type:
          - string
          - 'null'
          description: Null on the last page.
    JobResult:
      oneOf:
      - $ref: '#/components/schemas/Case'
      - $ref: '#/components/schemas/Correspondence'
      - $ref: '#/components/schemas/SuperimpositionResult'
      - $ref: '#/components/schemas/AdaptationResult'
      - $ref: '#/components/schemas/ScoreResult'
      - $ref: '#/components/schemas/SubmissionReport'
      description: What a job of each kind gives.
    JobStatus:
      type: string
      enum:
      - queued
      - running
      - succeeded
      - failed
      - canceled
    KnownLandmark:
      type: object
      required:
      - number
      - symbol
      - name
      - definition
      properties:
        number:
          type: integer
          minimum: 0
        symbol:
          type: string
        name:
          type: string
        definition:
          type: string
          description: Empty for a clinic's own landmark that was given none.
    LaidFilm:
      allOf:
      - $ref: '#/components/schemas/SuperimposedFilm'
      - $ref: '#/components/schemas/Layer'
    LandmarkMovement:
      type: object
      required:
      - symbol
      - name
      - before
      - after
      - forward_mm
      - down_mm
      - distance_mm
      - uncertainty_mm
      - within_uncertainty
      - review
      properties:
        symbol:
          type: string
        name:
          type: string
        before:
          $ref: '#/components/schemas/Point'
          description: Like `after`, in the earlier film's pixels.
        after:
          $ref: '#/components/schemas/Point'
        forward_mm:
          type: number
          format: double
        down_mm:
          type: number
          format: double
        distance_mm:
          type: number
          format: double
        uncertainty_mm:
          type: number
          format: double
          description: Errors alone give a movement within an ellipse 95 times in 100. This is its reach in the movement's direction.
        within_uncertainty:
          type: boolean
          description: The movement can't be told from error.
        review:
          type: boolean
          description: It rests on a doubtful landmark.
        texts:
          type:
          - array
          - 'null'
          items:
            type: string
          description: '`forward_mm`, `down_mm`, `distance_mm` and `uncertainty_mm`, as the page and the report show them.'
    LandmarkOrigin:
      type: string
      description: Who put a point where it is.
      enum:
      - found
      - confirmed
      - placed
      - imported
      - derived
    LandmarkScore:
      allOf:
      - $ref: '#/components/schemas/ScoreFigures'
      - type: object
        required:
        - number
        - symbol
        properties:
          number:
            type: integer
            minimum: 0
          symbol:
            type: string
          name:
            type:
            - string
            - 'null'
            description: Null for a landmark of the user's own.
    Layer:
      type: object
      description: One film, laid on the first.
      required:
      - stage
      - placements
      - measurements
      properties:
        stage:
          $ref: '#/components/schemas/TreatmentStage'
        placements:
          type: array
          items:
            $ref: '#/components/schemas/Placement'
          description: On the cranial base, the maxilla and the mandible, for those whose two landmarks both films have.
        measurements:
          type: array
          items:
            $ref: '#/components/schemas/MeasurementChange'
          description: The change of the ABO's measurements since the first film. Empty for that one.
    Leaderboard:
      type: object
      required:
      - challenge
      - phases
      - images
      - metric
      - rescoring
      - entries
      - unranked
      properties:
        challenge:
          type: string
        phases:
          type: array
          items:
            type: string
          description: The phases whose images the figures cover.
        images:
          type: integer
          minimum: 0
        metric:
          type: string
          description: What the teams are ranked by.
        rescoring:
          type: integer
          description: Submissions still to be scored against a corrected truth. Until it is 0 there are no entries.
          minimum: 0
        entries:
          type: array
          items:
            $ref: '#/components/schemas/LeaderboardEntry'
        unranked:
          type: array
          items:
            $ref: '#/components/schemas/UnrankedTeam'
          description: On a pooled board, the teams that are ranked in only some of its phases.
    LeaderboardEntry:
      allOf:
      - $ref: '#/components/schemas/PublicFigures'
      - type: object
        required:
        - rank
        - team
        - tied_with_next
        - submitted_at
        - per_landmark
        properties:
          rank:
            type: integer
            description: Teams whose rounded figures are equal share a rank.
            minimum: 0
          team:
            type: string
          rank_interval:
            type:
            - array
            - 'null'
            items:
              type: integer
              minimum: 0
            description: The best and worst rank in 95% of resamples of the images. Null for a single image.
          tied_with_next:
            type: boolean
            description: A paired test can't tell this team from the next, at the 5% level.
          submitted_at:
            type: string
            format: date-time
          per_landmark:
            type: array
            items:
              $ref: '#/components/schemas/LeaderboardLandmark'
            description: Empty if the rules keep it back.
    LeaderboardLandmark:
      type: object
      required:
      - symbol
      properties:
        symbol:
          type: string
        mre_mm:
          oneOf:
          - $ref: '#/components/schemas/RoundedFigure'
            description: Null for a landmark that is labelled on fewer than three images.
          - type: 'null'
    LinkRequest:
      type: object
      properties:
        expires_in_s:
          type: integer
          format: int32
          default: 3600
          maximum: 2592000
          minimum: 1
        user:
          type:
          - string
          - 'null'
          description: The person who will hold it. A key that names its user gives that name, and allows no other.
          default: null
        edit:
          type: boolean
          description: The holder may correct the tracing and the scale.
          default: false
        approve:
          type: boolean
          description: The holder may approve, and withdraw an approval.
          default: false
        edit_details:
          type: boolean
          description: The holder may change the patient's details.
          default: false
      additionalProperties: false
    ListedCase:
      allOf:
      - $ref: '#/components/schemas/CaseSummary'
      - type: object
        required:
        - id
        - status
        - created_at
        - updated_at
        properties:
          id:
            type: string
          status:
            $ref: '#/components/schemas/JobStatus'
            description: Of its detection.
          file:
            type:
            - string
            - 'null'
            description: The name of the uploaded file.
          reference:
            type:
            - string
            - 'null'
          clinic:
            type:
            - string
            - 'null'
            description: The name of the key that owns it. Two clinics may use one patient id for two people.
          created_at:
            type: string
            format: date-time
          updated_at:
            type: string
            format: date-time
            description: When it was last changed or approved.
    ListedJob:
      allOf:
      - $ref: '#/components/schemas/Job'
      - type: object
        properties:
          case:
            oneOf:
            - $ref: '#/components/schemas/CaseSummary'
              description: Only for a detection.
            - type: 'null'
    MatchMethod:
      type: string
      enum:
      - auto
      - tm
      - icp
      - csm
      - som
    MatchStatus:
      type: string
      enum:
      - matched
      - uncertain
      - no_counterpart
    MatchTransform:
      type: object
      description: From the pixels of the reference image to those of the moving one.
      required:
      - matrix
      - rotation_deg
      - scale
      properties:
        matrix:
          type: array
          items:
            type: array
            items:
              type: number
              format: double
          description: The least-squares affine transform, as two rows that multiply (x, y, 1).
        rotation_deg:
          type: number
          format: double
          description: Of the matrix; positive is clockwise on the screen.
        scale:
          type: number
          format: double
        elastic:
          oneOf:
          - $ref: '#/components/schemas/Warp'
            description: The closer fit of `auto`, which the pictures and figures of merit use in place of the matrix.
          - type: 'null'
    Me:
      type: object
      properties:
        role:
          type:
          - string
          - 'null'
          description: '`admin`, `clinic` or `team`.'
        name:
          type:
          - string
          - 'null'
          description: The key's name.
        user:
          type:
          - string
          - 'null'
          description: The person whom the key names, if any.
    Measured:
      allOf:
      - $ref: '#/components/schemas/Detection'
      - type: object
        required:
        - measurements
        - analyses
        - isbi_classes
        properties:
          review_order:
            type: array
            items:
              type: string
            description: The symbols of the doubtful landmarks. Those whose error moves a reading most come first.
          placed_sd_mm:
            type:
            - number
            - 'null'
            format: double
            description: |-
              The error along each axis that each `sd` allows for a point that a person placed, confirmed or imported. Null for numbers that
              were signed with sella 0.1.0, which allowed none.
          measurements:
            type: array
            items:
              $ref: '#/components/schemas/Measurement'
            description: Each value once, the eight of ISBI first.
          analyses:
            type: array
            items:
              $ref: '#/components/schemas/AnalysisResult'
          summary:
            type: array
            items:
              $ref: '#/components/schemas/Finding'
            description: What the readings come to, a topic at a time. Empty for numbers that were signed with sella 0.1.0.
          population:
            oneOf:
            - $ref: '#/components/schemas/Population'
              description: Whose norms the analyses share. Null for numbers that were signed with sella 0.1.0.
            - type: 'null'
          isbi_classes:
            type: object
            description: The challenge's classes, for those of its eight that have a value. They are not clinical norms.
            additionalProperties:
              type: integer
              format: int32
              minimum: 0
            propertyNames:
              type: string
    Measurement:
      type: object
      required:
      - id
      - name
      - unit
      - review
      properties:
        id:
          type: string
        name:
          type: string
        value:
          type:
          - number
          - 'null'
          format: double
          description: 'Null if it can''t be measured: `note` says why.'
        unit:
          $ref: '#/components/schemas/MeasurementUnit'
        sd:
          type:
          - number
          - 'null'
          format: double
          description: Carried over from its landmarks' errors, with a fixed one for a point that a person placed, confirmed or imported. Null if none is known.
        value_text:
          type:
          - string
          - 'null'
          description: The value with its unit, as the page and the report show it.
        sd_text:
          type:
          - string
          - 'null'
        review:
          type: boolean
          description: It is built on a doubtful landmark.
        missing:
          type: array
          items:
            type: string
          description: The symbols of the landmarks that it lacks, and `spacing` if it lacks one that a head can have.
        note:
          type:
          - string
          - 'null'
    MeasurementChange:
      type: object
      required:
      - id
      - name
      - unit
      - before
      - after
      - change
      - uncertainty
      - within_uncertainty
      - review
      properties:
        id:
          type: string
        name:
          type: string
        unit:
          $ref: '#/components/schemas/MeasurementUnit'
        before:
          type: number
          format: double
        after:
          type: number
          format: double
          description: With the `carried` landmarks, so it may differ a little from the later film's own value.
        change:
          type: number
          format: double
        uncertainty:
          type: number
          format: double
          description: Errors alone give a smaller change 95 times in 100.
        within_uncertainty:
          type: boolean
          description: The change can't be told from error.
        review:
          type: boolean
          description: It rests on a doubtful landmark.
        texts:
          type:
          - array
          - 'null'
          items:
            type: string
          description: '`before`, `after`, `change` and `uncertainty`, as the page and the report show them. Not given under `films`.'
    MeasurementScore:
      allOf:
      - $ref: '#/components/schemas/Agreement'
      - type: object
        required:
        - id
        - name
        - unit
        properties:
          id:
            type: string
          name:
            type: string
          unit:
            $ref: '#/components/schemas/MeasurementUnit'
            description: Of every figure but the ICC.
      description: Over the images on which both sets of points give the measurement.
    MeasurementUnit:
      type: string
      enum:
      - deg
      - mm
      - ratio
      - percent
    Merit:
      type: object
      required:
      - agreement
      properties:
        agreement:
          type: number
          format: double
          description: The share of the patches (`auto`) or of the points that agree with the transform.
        rms_distance_px:
          type:
          - number
          - 'null'
          format: double
          description: From the true matches that lie on the moving image; null without a truth.
        mean_distance_px:
          type:
          - number
          - 'null'
          format: double
        edge_distance_px:
          type:
          - number
          - 'null'
          format: double
          description: The mean distance from the reference's edges to the registered image's.
        inverse_mutual_information:
          type:
          - number
          - 'null'
          format: double
          description: One over the mutual information, in bits, of the reference and the registered image.
    Model:
      type: object
      required:
      - name
      - version
      properties:
        name:
          type: string
        version:
          type: string
        adapted:
          oneOf:
          - $ref: '#/components/schemas/Adapted'
            description: Null for a model of the server's.
          - type: 'null'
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
    ModelList:
      type: object
      required:
      - models
      properties:
        models:
          type: array
          items:
            $ref: '#/components/schemas/Model'
    ModelRequest:
      type: object
      required:
      - name
      properties:
        name:
          type: string
          description: Up to 40 letters, digits, `-`, `_` and `.`.
          example: ours
        from:
          type:
          - string
          - 'null'
          description: The model to start from.
          example: default
        replace:
          type: boolean
          description: Take the place of your model of this name, if you have one.
      additionalProperties: false
    NewChallenge:
      type: object
      required:
      - slug
      - title
      properties:
        slug:
          type: string
          description: 'Its name in paths: letters, digits, hyphens and underscores.'
        title:
          type: string
        description:
          type:
          - string
          - 'null'
      additionalProperties: false
    NewTeam:
      type: object
      required:
      - name
      properties:
        name:
          type: string
          description: As the board shows it.
      additionalProperties: false
    NewWebhook:
      type: object
      required:
      - url
      properties:
        url:
          type: string
          example: https://practice.example/sella
        clinic:
          type:
          - string
          - 'null'
          description: 'For an admin: the name of the clinic''s keys. By default, the caller''s own.'
        events:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/EventType'
          description: The types of event to be told of, instead of each job's end.
      additionalProperties: false
    NoteEdit:
      type: object
      properties:
        note:
          type:
          - string
          - 'null'
          description: Up to 2,000 characters, in as many lines as you like. Null or empty clears it.
      additionalProperties: false
    Outline:
      type: object
      required:
      - name
      - points
      properties:
        name:
          type: string
          description: |-
            `upper_profile`, `lower_profile`, `mandible`, `symphysis`, `maxilla`, `cranial_base`, `nasal_bone`, `orbit`,
            or one of the teeth `U1`, `L1`, `U6` and `L6`.
        points:
          type: array
          items:
            type: array
            items:
              type: number
              format: double
          description: '`[x, y]` pairs, about a millimetre apart.'
        unseen:
          type: array
          items:
            type: array
            items:
              type: integer
              minimum: 0
          description: The first and last index of each stretch that the film doesn't show. Draw those dashed.
    Patient:
      type: object
      properties:
        patient_id:
          type:
          - string
          - 'null'
        patient_name:
          type:
          - string
          - 'null'
        sex:
          oneOf:
          - $ref: '#/components/schemas/Sex'
          - type: 'null'
        birth_date:
          type:
          - string
          - 'null'
          format: date
        taken_at:
          type:
          - string
          - 'null'
          format: date
          description: The film's date.
        stated_age:
          type:
          - integer
          - 'null'
          format: int32
          description: Whole years on the film's date, as its DICOM tags or a table state them. The two dates overrule it.
          minimum: 0
    PatientEdit:
      allOf:
      - $ref: '#/components/schemas/PatientFields'
      - type: object
        properties:
          confirm:
            type: boolean
            description: You have checked that the film is this patient's, whatever its DICOM tags say. It ends the warning `other_patient`.
    PatientFields:
      allOf:
      - $ref: '#/components/schemas/Patient'
      - type: object
        properties:
          population:
            type:
            - string
            - 'null'
            description: 'Whose norms hold: an id from `GET /v1/populations`.'
    Phase:
      allOf:
      - $ref: '#/components/schemas/PhaseRules'
      - type: object
        required:
        - slug
        - state
        - images
        - landmarks
        - rescoring
        properties:
          slug:
            type: string
          state:
            $ref: '#/components/schemas/PhaseState'
          images:
            type: integer
            minimum: 0
          landmarks:
            type: array
            items:
              type: string
          rescoring:
            type: integer
            format: int64
            description: Submissions still to be scored against a corrected truth.
          admitted:
            type:
            - boolean
            - 'null'
            description: 'For a team: whether the phase admits it.'
          quota:
            oneOf:
            - $ref: '#/components/schemas/Quota'
              description: For a team.
            - type: 'null'
          warnings:
            type: array
            items:
              type: string
            description: What the organiser should check in the truth that was just given.
    PhaseForm:
      type: object
      description: A blank field is left as it is, and `none` clears one.
      properties:
        slug:
          type: string
          description: The phase's name in paths. Needed to make a phase, and not taken to change one.
          example: ''
        truth:
          type: array
          items:
            type: string
            format: binary
            description: A file, in the OpenAPI document.
          description: The true points, needed to make a phase. Several files are raters, and are averaged.
          example: []
        spacing_mm:
          type: string
          description: Millimetres per pixel, or a file of `image,spacing_mm`. Needed unless the truth states it.
          example: ''
        title:
          type: string
          example: ''
        description:
          type: string
          example: ''
        images_url:
          type: string
          description: Where the teams get the images.
          example: ''
        opens_at:
          type: string
          description: RFC 3339, or `now`.
          example: ''
        closes_at:
          type: string
          description: RFC 3339, or `now`.
          example: ''
        daily_limit:
          type: string
          description: 'Submissions for each team in a day of UTC: 5 by default.'
          example: ''
        total_limit:
          type: string
          description: 'Submissions for each team in all: 100 by default.'
          example: ''
        board:
          type: string
          enum:
          - public
          - hidden
          example: ''
        metric:
          type: string
          description: '`mre_mm`, or a rate such as `sdr_2.0`.'
          example: ''
        counts:
          type: string
          description: Which of a team's scored submissions is ranked.
          enum:
          - best
          - latest
          example: ''
        limits_mm:
          type: string
          description: 'The limits of the success detection rate: `2,2.5,3,4` by default.'
          example: ''
        per_landmark:
          type: boolean
          description: Whether the board gives each landmark's MRE.
          example: ''
        teams:
          type: string
          description: 'The only teams to admit: names between commas, or a JSON list.'
          example: ''
    PhaseRules:
      type: object
      properties:
        title:
          type:
          - string
          - 'null'
          default: null
        description:
          type:
          - string
          - 'null'
          default: null
        images_url:
          type:
          - string
          - 'null'
          description: Where the images are. Only the admitted teams are told, once the phase has opened.
          default: null
        opens_at:
          type:
          - string
          - 'null'
          format: date-time
          default: null
        closes_at:
          type:
          - string
          - 'null'
          format: date-time
          default: null
        daily_limit:
          type:
          - integer
          - 'null'
          format: int32
          description: Submissions for each team in a day of UTC. Null is no limit.
          default: 5
          minimum: 0
        total_limit:
          type:
          - integer
          - 'null'
          format: int32
          description: Submissions for each team in all. Null is no limit.
          default: 100
          minimum: 0
        board:
          $ref: '#/components/schemas/BoardVisibility'
          default: public
        metric:
          type: string
          description: 'What the board ranks by: `mre_mm`, or a rate such as `sdr_2.0`.'
          default: mre_mm
        counts:
          $ref: '#/components/schemas/CountedSubmission'
          default: best
        limits_mm:
          type: array
          items:
            type: number
            format: double
          description: The limits of the success detection rate.
          default:
          - 2.0
          - 2.5
          - 3.0
          - 4.0
        per_landmark:
          type: boolean
          description: Whether the board gives each landmark's MRE.
          default: true
        teams:
          type:
          - array
          - 'null'
          items:
            type: string
          description: The only teams that are admitted; null admits all. Only the organiser is told.
          default: null
    PhaseState:
      type: string
      enum:
      - upcoming
      - open
      - closed
    PlacedPoint:
      type: object
      description: Further fields are passed over, so that a result's landmark can be sent back as it came.
      required:
      - symbol
      - x
      - 'y'
      properties:
        symbol:
          type: string
        x:
          type: number
          format: double
        'y':
          type: number
          format: double
    Placement:
      type: object
      required:
      - 'on'
      - matrix
      - structural
      properties:
        'on':
          $ref: '#/components/schemas/SuperimpositionBase'
        matrix:
          type: array
          items:
            type: array
            items:
              type: number
              format: double
          description: From this film's pixels to the first one's, as two rows that multiply (x, y, 1).
        structural:
          type: boolean
          description: |-
            The bone's image was matched. Otherwise a line stands in for it: S-N at S, the palatal plane at ANS, or the
            mandibular plane at Me.
    Point:
      type: object
      description: 'A position or a vector in pixels: x right, y down, with the centre of the top-left pixel at 0,0.'
      required:
      - x
      - 'y'
      properties:
        x:
          type: number
          format: double
        'y':
          type: number
          format: double
    PointEdits:
      type: object
      properties:
        landmarks:
          type: array
          items:
            $ref: '#/components/schemas/PlacedPoint'
          description: Points to move or add. One that is sent where it already lies is confirmed, and loses its flag.
        remove:
          type: array
          items:
            type: string
          description: The symbols of points to take away. A derived point then stays away until it is placed again.
        outlines:
          type: array
          items:
            $ref: '#/components/schemas/DrawnOutline'
          description: Outlines to put in place of those with the same names.
      additionalProperties: false
    PointMatch:
      type: object
      required:
      - reference
      - score
      - status
      properties:
        reference:
          type: array
          items:
            type: number
            format: double
        moving:
          type:
          - array
          - 'null'
          items:
            type: number
            format: double
          description: Null if the point has no counterpart.
        score:
          type: number
          format: double
          description: The correlation of the two surroundings, from 0 to 1.
        status:
          $ref: '#/components/schemas/MatchStatus'
        error_px:
          type:
          - number
          - 'null'
          format: double
          description: The distance from the truth, if that was given.
    Population:
      type: object
      required:
      - id
      - name
      properties:
        id:
          type: string
        name:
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
    Practice:
      type: object
      required:
      - population
      - analyses
      - has_logo
      - available_analyses
      properties:
        name:
          type:
          - string
          - 'null'
          description: At the top of each page of its reports.
        population:
          type: string
          description: The id of the population that its new films get.
        analyses:
          type: array
          items:
            type: string
          description: Those that its reports print, the first on page one. If there are none, the first that is available.
        has_logo:
          type: boolean
        available_analyses:
          type: array
          items:
            type: string
    PracticeEdit:
      type: object
      properties:
        name:
          type:
          - string
          - 'null'
        population:
          type:
          - string
          - 'null'
          description: An id from `GET /v1/populations`. Films that are already there keep theirs.
        analyses:
          type:
          - array
          - 'null'
          items:
            type: string
          description: Names of analyses, or `all`.
      additionalProperties: false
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
    PublicFigures:
      type: object
      required:
      - mre_mm
      - sdr
      properties:
        mre_mm:
          $ref: '#/components/schemas/RoundedFigure'
          description: The mean radial error.
        sd_mm:
          oneOf:
          - $ref: '#/components/schemas/RoundedFigure'
            description: Over all errors, dividing by N - 1.
          - type: 'null'
        sdr:
          type: object
          description: The percentage of points within each limit in millimetres.
          additionalProperties:
            $ref: '#/components/schemas/RoundedFigure'
          propertyNames:
            type: string
    Quota:
      type: object
      description: A team's submissions to one phase. One that was refused, or that ended without ever having a score, is not counted.
      required:
      - used_today
      - used_in_total
      - resets_at
      properties:
        left:
          type:
          - integer
          - 'null'
          format: int32
          description: How many the team may send now. Null is no limit, here and below.
          minimum: 0
        left_today:
          type:
          - integer
          - 'null'
          format: int32
          minimum: 0
        left_in_total:
          type:
          - integer
          - 'null'
          format: int32
          minimum: 0
        used_today:
          type: integer
          format: int32
          minimum: 0
        used_in_total:
          type: integer
          format: int32
          minimum: 0
        resets_at:
          type: string
          format: date-time
          description: When the next day begins.
    RaterAgreement:
      allOf:
      - $ref: '#/components/schemas/ScoreFigures'
      - type: object
        required:
        - first
        - second
        properties:
          first:
            type: string
          second:
            type: string
          per_measurement:
            type: array
            items:
              $ref: '#/components/schemas/MeasurementScore'
            description: Differences are the second less the first.
    ReadingLevel:
      type: string
      description: '`normal` is within one SD of the norm, or within its range, inclusive.'
      enum:
      - low
      - normal
      - high
    Revision:
      allOf:
      - $ref: '#/components/schemas/Actor'
      - type: object
        required:
        - revision
        - created_at
        - change
        - differences
        properties:
          revision:
            type: integer
            format: int32
            minimum: 0
          created_at:
            type: string
            format: date-time
          change:
            type: string
            description: What changed, in words.
          differences:
            type: array
            items:
              type: string
            description: How it differs from the revision before, such as `A moved 1.2 mm`.
          patient:
            oneOf:
            - $ref: '#/components/schemas/Patient'
              description: The details as they stood then. Null through a link, since corrected details may be another patient's.
            - type: 'null'
          approval:
            oneOf:
            - $ref: '#/components/schemas/Approval'
              description: 'It holds only on the last revision: any change voids it.'
            - type: 'null'
          approved_with:
            oneOf:
            - $ref: '#/components/schemas/Actor'
              description: What the approval was sent with.
            - type: 'null'
      description: A revision in a case's history.
    RevisionHistory:
      type: object
      required:
      - revisions
      properties:
        revisions:
          type: array
          items:
            $ref: '#/components/schemas/Revision'
    Rights:
      type: object
      description: What may be done to a film, besides looking at it.
      required:
      - edit
      - approve
      - edit_details
      properties:
        edit:
          type: boolean
          description: Correct the tracing and the scale.
        approve:
          type: boolean
          description: Approve, and withdraw an approval.
        edit_details:
          type: boolean
          description: Change the patient's details.
    RoundedFigure:
      type: number
      format: double
      description: A figure rounded to 0.01.
    ScaleEdit:
      type: object
      properties:
        spacing_mm:
          oneOf:
          - $ref: '#/components/schemas/SpacingValue'
          - type: 'null'
        points:
          type:
          - array
          - 'null'
          items:
            type: array
            items:
              type: number
              format: double
          description: Two points of the image, each as `[x, y]`.
        distance_mm:
          type:
          - number
          - 'null'
          format: double
        on_ruler:
          type: boolean
          description: The points are on the film's ruler, so lengths are life size.
      additionalProperties: false
    Score:
      type: object
      required:
      - images
      - points
      - mre_mm
      - organisers_sd_mm
      - sdr
      - unlabelled_points
      - missing_images
      - missing_points
      - per_landmark
      - per_image
      - isbi_classes
      properties:
        images:
          type: integer
          description: The images that count in the figures.
          minimum: 0
        points:
          type: integer
          description: The points that have an error.
          minimum: 0
        mre_mm:
          type: number
          format: double
          description: The mean radial error.
        sd_mm:
          type:
          - number
          - 'null'
          format: double
          description: Over all errors, dividing by N - 1, as the challenge's paper does. Null for a single point.
        organisers_sd_mm:
          type: number
          format: double
          description: The mean of the landmarks' SDs, each dividing by N, as the organisers' script does.
        sdr:
          type: object
          description: The percentage of points within each limit in millimetres.
          additionalProperties:
            type: number
            format: double
          propertyNames:
            type: string
        ci95:
          oneOf:
          - $ref: '#/components/schemas/ScoreIntervals'
            description: Null with fewer than two images, or no resamples.
          - type: 'null'
        unlabelled_points:
          type: integer
          description: Points that the truth leaves empty. They count in no figure.
          minimum: 0
        missing_images:
          type: integer
          description: Labelled images for which the submission has no point.
          minimum: 0
        missing_points:
          type: integer
          description: True points that the submission lacks, those of missing images included.
          minimum: 0
        per_landmark:
          type: array
          items:
            $ref: '#/components/schemas/LandmarkScore'
        per_image:
          type: array
          items:
            $ref: '#/components/schemas/ImageScore'
        isbi_classes:
          type: array
          items:
            $ref: '#/components/schemas/ClassScore'
          description: The classes of the ISBI 2015 challenge, as far as the landmarks allow.
    ScoreFigures:
      type: object
      description: The figures of some points. One that has too few points is null, or empty.
      required:
      - points
      - sdr
      properties:
        points:
          type: integer
          minimum: 0
        mre_mm:
          type:
          - number
          - 'null'
          format: double
        sd_mm:
          type:
          - number
          - 'null'
          format: double
        sdr:
          type: object
          additionalProperties:
            type: number
            format: double
          propertyNames:
            type: string
    ScoreForm:
      type: object
      required:
      - submission
      - truth
      properties:
        submission:
          type: string
          format: binary
          description: The found points, in any landmark format.
        truth:
          type: array
          items:
            type: string
            format: binary
            description: A file, in the OpenAPI document.
          description: The true points. Several files are raters, and are averaged.
        spacing_mm:
          type: string
          description: Millimetres per pixel, or a file of `image,spacing_mm`. Needed unless the truth states it.
          example: ''
        images:
          type: array
          items:
            type: string
            format: binary
            description: A file, in the OpenAPI document.
          description: Films to draw on, each named as the truth names it.
          example: []
        limits_mm:
          type: string
          description: The limits of the success detection rate.
          example: ''
        missing:
          type: string
          description: What becomes of true points that the submission lacks, singly or as whole images.
          enum:
          - refuse
          - miss
          - skip
          example: ''
        ignore_extra:
          type: boolean
          description: Pass over images, landmarks and films that the truth doesn't have.
          example: ''
        resamples:
          type: string
          description: Of the bootstrap intervals; 0 leaves them out.
          example: ''
        seed:
          type: string
          description: Of the bootstrap intervals.
          example: ''
        reference:
          type: string
          description: Your own label for the job.
          example: ''
    ScoreHint:
      type: object
      required:
      - code
      - detail
      properties:
        code:
          type: string
          description: '`swapped_axes`, `wrong_units`, `wrong_scale`, `flipped_axis`, `shifted`, `wrong_order` or `wrong_spacing`.'
        detail:
          type: string
    ScoreIntervals:
      type: object
      description: 95% bootstrap intervals, from resampling whole images.
      required:
      - mre_mm
      - sdr
      - resamples
      - seed
      properties:
        mre_mm:
          $ref: '#/components/schemas/ConfidenceInterval'
        sdr:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/ConfidenceInterval'
          propertyNames:
            type: string
        resamples:
          type: integer
          format: int32
          minimum: 0
        seed:
          type: integer
          format: int64
          minimum: 0
    ScoreReport:
      allOf:
      - $ref: '#/components/schemas/Score'
      - type: object
        required:
        - truth
        - between_raters
        - hints
        properties:
          per_measurement:
            type: array
            items:
              $ref: '#/components/schemas/MeasurementScore'
            description: The agreement in each measurement that the points allow. Differences are the submission less the truth.
          truth:
            type: array
            items:
              type: string
            description: The files whose mean is the truth. Scores against other raters don't compare with this one.
          between_raters:
            type: array
            items:
              $ref: '#/components/schemas/RaterAgreement'
            description: How far each two raters differ.
          hints:
            type: array
            items:
              $ref: '#/components/schemas/ScoreHint'
            description: Likely causes of large errors.
      description: A [`Score`], with what only the owner of the truth may see beside it.
    ScoreResult:
      allOf:
      - $ref: '#/components/schemas/ScoreReport'
      - type: object
        properties:
          pictures:
            type: array
            items:
              type: string
            description: The images that have a picture, from the largest error down. Absent if no films were given.
    Sex:
      type: string
      enum:
      - female
      - male
      - other
    Signature:
      type: object
      required:
      - revision
      properties:
        revision:
          type: integer
          format: int32
          description: The revision that the clinician looked at. If there is a later one, the answer is 412.
          minimum: 0
        by:
          type:
          - string
          - 'null'
          description: The clinician's name, for the report. A key or link that names its user needs none, and allows no other.
      additionalProperties: false
    Spacing:
      type: object
      description: Millimetres per pixel along each axis.
      required:
      - x
      - 'y'
      properties:
        x:
          type: number
          format: double
        'y':
          type: number
          format: double
    SpacingSource:
      type: string
      enum:
      - request
      - dicom
      - ruler
      - dicom_detector
      - dicom_unspecified
    SpacingValue:
      oneOf:
      - type: number
        format: double
      - type: string
      - type: object
        required:
        - x
        - 'y'
        properties:
          x:
            type: number
            format: double
          'y':
            type: number
            format: double
      description: Millimetres per pixel.
    SubmissionForm:
      type: object
      required:
      - submission
      properties:
        submission:
          type: string
          format: binary
          description: Every point of the template, in any landmark format.
        reference:
          type: string
          description: Your own label for it.
          example: ''
    SubmissionPage:
      type: object
      required:
      - submissions
      properties:
        submissions:
          type: array
          items:
            $ref: '#/components/schemas/TeamSubmission'
          description: At most 500.
        next_cursor:
          type:
          - string
          - 'null'
          description: Null on the last page.
    SubmissionReport:
      allOf:
      - $ref: '#/components/schemas/Score'
      - type: object
        required:
        - challenge
        - phase
        - team
        - per_measurement
        - hints
        properties:
          challenge:
            type: string
          phase:
            type: string
          team:
            type: string
          per_measurement:
            type: array
            items:
              $ref: '#/components/schemas/MeasurementScore'
            description: The agreement in each measurement that the points allow.
          hints:
            type: array
            items:
              $ref: '#/components/schemas/ScoreHint'
            description: Likely causes of large errors.
      description: The whole score of a team's submission, which only the organiser sees.
    SuperimposedFilm:
      type: object
      description: A tracing as it stood when the superimposition was asked for.
      required:
      - id
      - revision
      properties:
        id:
          type: string
          description: Of the detection.
        revision:
          type: integer
          format: int32
          minimum: 0
    Superimposition:
      type: object
      required:
      - 'on'
      - transform
      - horizontal
      - placed_sd_mm
      - landmarks
      - measurements
      - warnings
      properties:
        'on':
          $ref: '#/components/schemas/SuperimpositionBase'
        transform:
          $ref: '#/components/schemas/SuperimpositionTransform'
        fit:
          oneOf:
          - $ref: '#/components/schemas/FitQuality'
            description: Null on S-N.
          - type: 'null'
        horizontal:
          $ref: '#/components/schemas/Horizontal'
        placed_sd_mm:
          type: number
          format: double
          description: The error along each axis that was assumed for points placed by hand.
        landmarks:
          type: array
          items:
            $ref: '#/components/schemas/LandmarkMovement'
          description: Those that both films have.
        carried:
          type: array
          items:
            type: string
          description: |-
            The landmarks of the cranial base that the later film's measurements take from the earlier film, by matching
            the two images. Empty if they don't match.
        measurements:
          type: array
          items:
            $ref: '#/components/schemas/MeasurementChange'
          description: Those that both films have a value for. They don't depend on `on`.
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
    SuperimpositionBase:
      type: string
      description: What is taken to have stayed still.
      enum:
      - sn
      - cranial_base
      - maxilla
      - mandible
    SuperimpositionRequest:
      type: object
      required:
      - before
      - after
      properties:
        before:
          type: string
          description: The id of the earlier film's detection.
        after:
          type: string
          description: The id of the later film's.
        between:
          type: array
          items:
            type: string
          description: The ids of up to four films from between those two, in order of time.
        stages:
          type: array
          items:
            $ref: '#/components/schemas/TreatmentStage'
          description: |-
            One for each film, in order, which gives its colour. By default the first is `initial`, the last `final`, and
            the others `progress`.
        'on':
          oneOf:
          - $ref: '#/components/schemas/SuperimpositionBase'
            description: By default, `sn`.
          - type: 'null'
        placed_sd_mm:
          type:
          - number
          - 'null'
          format: double
          description: The error, along each axis, of a point that a person placed.
          example: 0.8
          maximum: 3
          minimum: 0.05
        reference:
          type:
          - string
          - 'null'
          description: Your own label for the job.
      additionalProperties: false
    SuperimpositionResult:
      allOf:
      - $ref: '#/components/schemas/Superimposition'
      - type: object
        required:
        - before
        - after
        properties:
          before:
            $ref: '#/components/schemas/SuperimposedFilm'
          after:
            $ref: '#/components/schemas/SuperimposedFilm'
          films:
            type: array
            items:
              $ref: '#/components/schemas/LaidFilm'
            description: Every film in order, each laid on the first.
          approval:
            oneOf:
            - $ref: '#/components/schemas/Approval'
              description: Null for a draft. A change to any of the films voids it.
            - type: 'null'
    SuperimpositionSignature:
      type: object
      properties:
        by:
          type:
          - string
          - 'null'
          description: The clinician's name, for the report. A key that names its user needs none, and allows no other.
      additionalProperties: false
    SuperimpositionTransform:
      type: object
      description: Lays the later film on the earlier one. In millimetres it is a turn and a shift.
      required:
      - matrix
      - rotation_deg
      properties:
        matrix:
          type: array
          items:
            type: array
            items:
              type: number
              format: double
          description: From the later film's pixels to the earlier one's, as two rows that multiply (x, y, 1).
        rotation_deg:
          type: number
          format: double
          description: The turn given to the later film, once both are upright and face right; positive is clockwise.
    Team:
      type: object
      required:
      - id
      - name
      properties:
        id:
          type: string
        name:
          type: string
    TeamKey:
      allOf:
      - $ref: '#/components/schemas/Team'
      - type: object
        required:
        - key
        properties:
          key:
            type: string
            description: 'Shown only here: the server keeps just its hash.'
    TeamList:
      type: object
      required:
      - teams
      properties:
        teams:
          type: array
          items:
            $ref: '#/components/schemas/Team'
    TeamResult:
      allOf:
      - oneOf:
        - $ref: '#/components/schemas/PublicFigures'
        - type: 'null'
      - type: object
        required:
        - accepted
        properties:
          accepted:
            type: boolean
            description: Always true. While the board is hidden, it is the only field.
      description: A team's result. It has no room for an image's error, a hint or a further digit.
    TeamSubmission:
      type: object
      description: A submission's job as its team sees it.
      required:
      - id
      - kind
      - status
      - team
      - created_at
      properties:
        id:
          type: string
        kind:
          type: string
          description: Always `submission`.
        status:
          $ref: '#/components/schemas/JobStatus'
        team:
          type: string
        reference:
          type:
          - string
          - 'null'
          description: The team's own label.
        file:
          type:
          - string
          - 'null'
          description: The name of the uploaded file.
        created_at:
          type: string
          format: date-time
        withdrawn:
          type:
          - string
          - 'null'
          description: The organiser's reason, if the submission is withdrawn.
        result:
          oneOf:
          - $ref: '#/components/schemas/TeamResult'
            description: Null until it is scored.
          - type: 'null'
        error:
          oneOf:
          - $ref: '#/components/schemas/Problem'
            description: Why it has no score.
          - type: 'null'
    Transfer:
      type: object
      required:
      - case
      - peer
      - state
      - attempts
      properties:
        case:
          type: string
        peer:
          type: string
          description: Its AE title.
        state:
          $ref: '#/components/schemas/TransferState'
        attempts:
          type: integer
          format: int64
        next_attempt_at:
          type:
          - string
          - 'null'
          format: date-time
        failure:
          type:
          - string
          - 'null'
          description: Why the last attempt failed, why the report is withheld, or which document the peer does not take.
        sent_revision:
          type:
          - integer
          - 'null'
          format: int64
          description: The latest revision that the peer has, which may have been changed since.
        sent_at:
          type:
          - string
          - 'null'
          format: date-time
    TransferList:
      type: object
      required:
      - transfers
      properties:
        transfers:
          type: array
          items:
            $ref: '#/components/schemas/Transfer'
    TransferState:
      type: string
      description: Of the case's current revision. A `draft` has nothing to send, and a report that is `withheld` is not tried again.
      enum:
      - draft
      - sending
      - sent
      - withheld
    TreatmentStage:
      type: string
      description: 'When in a treatment a film was taken. The ABO gives each its colour: black, blue, red and green.'
      enum:
      - initial
      - progress
      - final
      - retention
    UnrankedTeam:
      type: object
      required:
      - team
      - missing
      properties:
        team:
          type: string
        missing:
          type: array
          items:
            type: string
          description: The phases in which it has no ranked submission.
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
    Warp:
      type: object
      description: |-
        With `(u, v) = (p - centre) / radius`, takes `p` to the sum of `coefficients` times these terms:
        1, u, v, u², uv, v², u³, u²v, uv², v³, and then r² ln r for the distance r from `(u, v)` to each knot.
      required:
      - centre
      - radius
      - knots
      - coefficients
      properties:
        centre:
          $ref: '#/components/schemas/Point'
        radius:
          type: number
          format: double
        knots:
          type: array
          items:
            $ref: '#/components/schemas/Point'
        coefficients:
          type: array
          items:
            $ref: '#/components/schemas/Point'
    Webhook:
      type: object
      required:
      - id
      - clinic
      - url
      - created_at
      properties:
        id:
          type: string
        clinic:
          type: string
        url:
          type: string
        events:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/EventType'
          description: Null if it is told of each job's end.
        created_at:
          type: string
          format: date-time
        disabled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When it answered 410, since when it has been sent nothing.
        secret:
          type:
          - string
          - 'null'
          description: Signs the messages. It is shown once.
    WebhookList:
      type: object
      required:
      - webhooks
      properties:
        webhooks:
          type: array
          items:
            $ref: '#/components/schemas/Webhook'
    Withdrawal:
      type: object
      properties:
        reason:
          type:
          - string
          - 'null'
          description: The team is shown it.
      additionalProperties: false
    DetectionJob:
      allOf:
      - $ref: '#/components/schemas/Job'
      - type: object
        properties:
          result:
            description: Null until the job has succeeded.
            oneOf:
            - $ref: '#/components/schemas/Case'
            - type: 'null'
    CorrespondenceJob:
      allOf:
      - $ref: '#/components/schemas/Job'
      - type: object
        properties:
          result:
            description: Null until the job has succeeded.
            oneOf:
            - $ref: '#/components/schemas/Correspondence'
            - type: 'null'
    SuperimpositionJob:
      allOf:
      - $ref: '#/components/schemas/Job'
      - type: object
        properties:
          result:
            description: Null until the job has succeeded.
            oneOf:
            - $ref: '#/components/schemas/SuperimpositionResult'
            - type: 'null'
    AdaptationJob:
      allOf:
      - $ref: '#/components/schemas/Job'
      - type: object
        properties:
          result:
            description: Null until the job has succeeded.
            oneOf:
            - $ref: '#/components/schemas/AdaptationResult'
            - type: 'null'
    ScoreJob:
      allOf:
      - $ref: '#/components/schemas/Job'
      - type: object
        properties:
          result:
            description: Null until the job has succeeded.
            oneOf:
            - $ref: '#/components/schemas/ScoreResult'
            - type: 'null'
    SubmissionJob:
      allOf:
      - $ref: '#/components/schemas/Job'
      - type: object
        properties:
          result:
            description: Null until the job has succeeded.
            oneOf:
            - $ref: '#/components/schemas/SubmissionReport'
            - type: 'null'
  securitySchemes:
    key:
      type: http
      scheme: bearer
security:
- key: []
- {}
